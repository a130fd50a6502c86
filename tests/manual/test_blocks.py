"""Every block of the manual is run as written, or says what covers it."""

import re

import pytest
from sqlalchemy import select

from glycast.domain.jobs import JobStatus, Queue
from glycast.storage.jobs.jobs import jobs
from tests.manual.outputs import is_shown
from tests.manual.pages import PAGES, ROOT, Page, every_page
from tests.manual.terminal import Terminal
from tests.support.requirements import require_program
from tests.support.servers import wait_for


def follow(page, terminal, site):
    for block in page.blocks:
        if block.file_name:
            (terminal.folder / block.file_name).write_text(block.text)
    for block in page.blocks_to_run:
        if "given" in block.notes:
            terminal.run(block.notes["given"], f"what is given at {block.place}")
            finish_jobs(site, block.place)
        printed = terminal.run(block.script, block.place)
        finish_jobs(site, block.place)
        if block.output:
            shown = block.output
            assert is_shown(printed, shown.kind, shown.text), f"{block.place} printed:\n{printed}"
        if "check" in block.notes:
            terminal.printed.write_text(printed)
            terminal.run(
                block.notes["check"], f"the check of {block.place}, on {printed[:2000]!r},"
            )


def finish_jobs(site, place):
    """Deliveries aside, which have nowhere to go, and are tried for a quarter of an hour."""

    def found(*statuses):
        query = select(jobs.c.kind, jobs.c.error).where(jobs.c.queue != Queue.NOTIFICATIONS)
        with site.db.read() as connection:
            return connection.execute(query.where(jobs.c.status.in_(statuses))).all()

    wait_for(lambda: not found(JobStatus.QUEUED, JobStatus.RUNNING), seconds=300)
    failed = found(JobStatus.FAILED)
    with site.db.write() as connection:
        connection.execute(jobs.delete().where(jobs.c.status == JobStatus.FAILED))
    assert not failed, f"{place}: a job failed"


def unaccounted(page):
    for block in page.blocks:
        tests = re.findall(r"(\S+\.py)::(\w+)", block.notes.get("tested by", ""))
        if "tested by" in block.notes and not (tests and all(exists(*test) for test in tests)):
            yield f"{block.place}: names no test that exists"
        if block.is_excused or block.file_name:
            continue
        if not block.script:
            yield f"{block.place}: is not run, and does not say why"
        elif not (block.output or "check" in block.notes):
            yield f"{block.place}: nothing checks its outcome"


def exists(file, test):
    return (ROOT / file).is_file() and f"def {test}(" in (ROOT / file).read_text()


@pytest.fixture
def terminal(site, variables, tmp_path):
    require_program("curl"), require_program("jq")
    with Terminal(tmp_path, site.env | variables) as terminal:
        yield terminal


@pytest.mark.parametrize("page", **every_page)
def test_each_block_is_checked_or_accounted_for(page):
    assert list(unaccounted(page)) == []


@pytest.mark.parametrize(
    "page", [page for page in PAGES if page.blocks_to_run], ids=lambda page: page.name
)
def test_its_commands_do_what_the_page_says(page, terminal, site, request):
    if "$TEST_DATA" in page.text:
        terminal.run(f"TEST_DATA='{request.getfixturevalue('shared_data')}'", page.name)
    follow(page, terminal, site)


def test_a_page_that_is_wrong_fails(terminal, site):
    me = '```sh\ncurl -H "Authorization: Bearer $TOKEN" $GLYCAST/v1/patients/me\n```\n'
    follow(Page("right", f'{me}```json answer\n{{"email": "pat…"}}\n```'), terminal, site)
    upload = me.replace("/me", "/me/imports -F file=@run")
    for text, cause in [
        (me.replace("/me", "/nobody"), "404"),
        (me.replace("$TOKEN", "$UNSET"), "unbound"),
        (me.replace("$GLYCAST", "http://127.0.0.1:0"), "use .GLYCAST"),
        (f'{me}```json answer\n{{"email": "admin…"}}\n```', "printed"),
        (f'{me}```json shape\n{{"email": 1}}\n```', "printed"),
        (f"{me}```text output\nemail … admin\n```", "printed"),
        (f"<!-- check: grep admin $OUTPUT -->\n{me}", "the check"),
        (f"<!-- check: false && true -->\n{me}", "the check"),
        (upload, "a job failed"),
    ]:
        with pytest.raises(AssertionError, match=cause):
            follow(Page("wrong", text), terminal, site)


def test_a_block_that_nothing_covers_fails():
    blocks = ["```sh\ntrue\n```", "```json\n{}\n```", "    indented"]
    blocks += ["<!-- tested by: tests/conftest.py::test_gone -->\n```sh\ntrue\n```"]
    assert [len(list(unaccounted(Page("wrong", block)))) for block in blocks] == [1] * 4
