import json

import pytest

from glycast.nlp.llm import scoring
from glycast.nlp.llm.answers import INSTRUCTIONS, Answer
from glycast.nlp.llm.client import Llm, Prompt, ask
from tests.nlp.llm.llama_server import serving
from tests.support.requirements import require_program

pytestmark = pytest.mark.process


@pytest.fixture(scope="module")
def llm(tmp_path_factory):
    program, folder = require_program("llama-server"), tmp_path_factory.mktemp("llama")
    with serving(program, "HuggingFaceTB/SmolLM2-135M-Instruct", folder) as url:
        yield Llm(url, "smol", "sesame", timeout_seconds=300)


def test_a_tiny_model_that_cannot_see_answers_from_the_words_in_our_schema(llm):
    reply = ask(llm, Prompt(INSTRUCTIONS, "an apple", Answer.model_json_schema(), b"\xff\xd8"))
    assert (list(json.loads(reply.content)), reply.has_seen_photo) == (["foods"], False)


def test_a_tiny_model_adds_no_error_that_is_not_asked_about(llm, table):
    trials = [scoring.trial(log, llm, table) for log in scoring.known_logs(None)[:2]]
    assert [trial.failure for trial in trials] == [None, None]
    assert all(each.with_llm == each.without or each.with_llm.questions for each in trials)
