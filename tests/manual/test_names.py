"""Whatever the manual names exists, in its sentences and in the blocks that are not run."""

import re
import runpy
import shlex
import sys
from itertools import takewhile

import click
import httpx
import pytest

from glycast.cli import main
from glycast.settings import Settings
from tests.manual.pages import PAGES, ROOT, every_page


def anchors(text):
    headings = re.findall(r"^#+ (.+)", text, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def found(pattern, lines):
    return [match for line in lines if (match := re.search(pattern, line))]


def options_in(text):
    return set(re.findall(r"(?<![\w-])--[\w-]+", text.partition(" #")[0]))


@pytest.mark.parametrize("page", **every_page)
def test_links_lead_somewhere(page):
    broken = []
    for link in re.findall(r'(?:\]\(|src=")(?!https?:)([^)"]+)', page.text):
        file, _, anchor = link.partition("#")
        target = (ROOT / page.name).parent / file if file else ROOT / page.name
        if not target.exists() or (anchor and anchor not in anchors(target.read_text())):
            broken.append(link)
    assert broken == []


def command_and_arguments(line):
    command, words = main, shlex.split(line, comments=True)
    while isinstance(command, click.Group) and words and not words[0].startswith("-"):
        command = command.commands[words.pop(0)]
    return command, words


@pytest.mark.parametrize("page", **every_page)
def test_commands_and_their_options_exist(page):
    for line in found(r"(?:^|=\S+ |exec \w+ )(?:glycast|\./run) (?!test|lint)([^|)]+)", page.code):
        command, _ = command_and_arguments(line[1])
        known = {name for option in command.params for name in option.opts} | {"--help"}
        assert options_in(line[1]) <= known, line.string


@pytest.mark.parametrize("page", **every_page)
def test_a_sentence_names_a_command_and_only_a_block_gives_a_whole_one(page):
    whole = [line.string for line in found(r"^(curl|pip \w+|docker compose \w+) ", page.spans)]
    for line in found(r"^(?:glycast|\./run) (?!test|lint|--)(.+)", page.spans):
        whole += [line.string] if command_and_arguments(line[1])[1] else []
    assert whole == []


@pytest.mark.parametrize("page", **every_page)
def test_benchmarks_start_and_have_the_options_named(page, monkeypatch, capsys):
    for line in found(r"^python (?:-m )?(benchmarks\S*)(.*)", page.code):
        module = line[1].removesuffix(".py").replace("/", ".")
        subcommand = takewhile(re.compile("[a-z]+").fullmatch, line[2].split())
        monkeypatch.setattr(sys, "argv", [module, *subcommand, "--help"])
        with pytest.raises(SystemExit, match="0"):
            runpy.run_module(module, run_name="__main__")
        assert options_in(line[2]) <= options_in(capsys.readouterr().out), line.string


@pytest.mark.parametrize("page", **every_page)
def test_the_tests_that_it_points_to_exist(page):
    paths = [path for line in page.code for path in re.findall(r"(?<![\w/])tests/[\w/.]+", line)]
    assert [path for path in paths if not (ROOT / path).exists()] == []


def test_every_setting_is_described_and_none_is_made_up():
    settings = {f"GLYCAST_{name.upper()}" for name in Settings.model_fields}
    named = {page.name: set(re.findall(r"GLYCAST_[A-Z_]+", page.text)) for page in PAGES}
    assert settings <= named["docs/running.md"]
    read_elsewhere = "".join(
        file.read_text()
        for file in [ROOT / "docker-compose.yml", *ROOT.glob("tests/**/*.py")]
        if "manual" not in file.parts[-2:]
    )
    assert [n for n in set().union(*named.values()) - settings if n not in read_elsewhere] == []


def requests_in(page):
    """Nightscout's routes are not in the OpenAPI document; their page has its own table."""
    for request in found(
        r"^(GET|POST|PUT|PATCH|DELETE) ((?:\{p\}|/(?!api/|pebble))[^\s…]*)$", page.spans
    ):
        path, _, query = request[2].replace("{p}", "/v1/patients/me").partition("?")
        yield request[1], re.sub(r"(?i)(patients?/)\{id\}", r"\1me", path), query


def operation_for(paths, method, path):
    for pattern, operations in paths.items():
        matches = re.fullmatch(re.sub(r"\\{\w+\\}", "[^/]+", re.escape(pattern)), path)
        if matches and method.lower() in operations:
            return operations[method.lower()]


@pytest.fixture(scope="module")
def paths(site):
    return httpx.get(f"{site.url}/openapi.json", timeout=60).json()["paths"]


@pytest.mark.parametrize("page", **every_page)
def test_routes_and_their_parameters_exist(page, paths):
    for method, path, query in requests_in(page):
        operation = operation_for(paths, method, path)
        assert operation, f"{method} {path}"
        known = {parameter["name"] for parameter in operation.get("parameters", [])}
        assert set(re.findall(r"(?:^|&)(\w+)", query)) <= known, f"{method} {path}?{query}"


def needs_more(path, operation):
    asked = [one for one in operation.get("parameters", []) if one["in"] == "query"]
    return "{" in path or any(one.get("required") for one in asked)


def test_every_get_that_needs_nothing_more_is_answered(site, variables, paths):
    named = {path for page in PAGES for method, path, _ in requests_in(page) if method == "GET"}
    tokens = [variables[name] for name in ("TOKEN", "CLINICIAN_TOKEN", "ADMIN_TOKEN")]

    def is_answered(client, path, token):
        with client.stream("GET", path, headers={"Authorization": f"Bearer {token}"}) as answer:
            return answer.is_success

    with httpx.Client(base_url=site.url, timeout=60) as client:
        unanswered = [
            path
            for path in sorted(named)
            if not needs_more(path, operation_for(paths, "GET", path) or {})
            and not any(is_answered(client, path, token) for token in tokens)
        ]
    assert unanswered == []
