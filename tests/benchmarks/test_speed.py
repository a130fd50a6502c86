"""The benchmark command works, and leaves nothing out. No time is judged here."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import click
import pytest
from fastapi.routing import iter_route_contexts

from benchmarks.speed.figures import Figure, Figures
from benchmarks.speed.records import KINDS
from benchmarks.speed.targets import table_of_targets
from benchmarks.speed.timing import check
from glycast.api.app import create_app
from glycast.api.nightscout.app import _ROUTES as NIGHTSCOUT_ROUTES
from glycast.cli import main
from glycast.domain.jobs import JobKind
from glycast.settings import Settings

ROOT = Path(__file__).parents[2]
LEFT_OUT = {
    "request_password_reset": "needs a mail server",
    "job mail_reset": "its time is the mail server's",
    "add_device": "needs Google's or Apple's credentials, and then does what `add_browser` does",
    "job refine": "its time is the LLM's",
    "glycast score-llm": "its time is the LLM's",
    "retry_log": "needs a log that failed, and then is `job draft`",
    "erase_patient": "does what `glycast user erase` does, and would rewrite the shared database",
    "refuse_other_fhir_requests": "only refuses",
    "glycast worker": "runs until stopped; its jobs are timed",
    "glycast beat": "runs until stopped",
    "glycast train-general": "builds the shipped weights, for many minutes",
    "glycast train-motion": "builds the shipped weights, for many minutes",
    "glycast risk fit": "builds the shipped model, from a survey",
}


def names_in_source():
    trees = (ast.parse(path.read_text()) for path in (ROOT / "benchmarks/speed").glob("*.py"))
    nodes = (node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Constant))
    uses = ("POST {p}/KIND", "GET {p}/KIND", "PATCH {p}/KIND/{id}", "DELETE {p}/KIND/{id}")
    uses += ("GET {p}/KIND/{id}",)
    of_entries = {use.replace("KIND", kind) for use in uses for kind in KINDS}
    return of_entries | {str(node.value).split(",")[0] for node in nodes}


def commands(group, prefix):
    for name, command in group.commands.items():
        is_group = isinstance(command, click.Group)
        yield from commands(command, f"{prefix} {name}") if is_group else [f"{prefix} {name}"]


def test_every_route_command_and_job_is_timed_or_left_out_for_a_reason():
    routes = [
        (method, re.compile(re.sub(r"\\\{.*?\}", "[^/]+", re.escape(route.path))), route.name)
        for route in iter_route_contexts(create_app(Settings(), None).routes)
        for method in route.methods or ()
    ]
    routes += [(m, r.pattern, f"{m} {r.path}") for r in NIGHTSCOUT_ROUTES for m in r.handlers]
    timed = names_in_source()
    for name in list(timed):
        method, _, path = name.replace("{p}", "/v1/patients/me").partition(" ")
        timed.add(next((n for m, p, n in routes if m == method and p.fullmatch(path)), None))
    everything = {name for *_, name in routes} | {f"job {kind}" for kind in JobKind}
    assert (everything | set(commands(main, "glycast"))) - timed == set(LEFT_OUT)


@pytest.mark.slow
def test_the_command_runs_and_gets_the_answers_that_it_expects(shared_data):
    features = ("nightscout", "treatments", "alerts", "entries", "reports", "fhir", "clinic")
    options = ["--size=small", "--database=sqlite", "--seconds=0"]
    options += [f"--feature={feature}" for feature in features]
    command = [sys.executable, "-m", "benchmarks", shared_data / "cgm", *options]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert re.search(r"^\| GET \{p\}/report\.pdf \| 9 days \| [\d.,]+ \|", done.stdout, re.M)


@pytest.mark.parametrize(
    ("answer", "expected"),
    [({"meals": []}, {"meals": bool}), ([1], 2), (b"<html>", b"%PDF"), ({"id": 1}, b"")],
)
def test_an_empty_or_wrong_answer_is_not_taken(answer, expected):
    with pytest.raises(AssertionError):
        check(answer, expected)


def test_a_missed_target_is_marked():
    figures = Figures()
    times = {"SQLite": 0.004, "PostgreSQL": 0.06, "iglu-python": 0.12}
    figures.by_name["GET {p}/report, 90 days, by a clinician"] = {
        (who, "large"): Figure(seconds=[seconds]) for who, seconds in times.items()
    }
    assert [row.split(" | ")[2:] for row in table_of_targets(figures).splitlines()[2:]] == [
        ["50 ms", "4.0", "60 MISSED |"],
        ["10x iglu-python (120 ms)", "4.0 (30.0x)", "60 (2.0x) MISSED |"],
    ]
