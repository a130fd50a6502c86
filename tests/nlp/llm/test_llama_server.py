import json
from unittest.mock import Mock

import pytest

from glycast.nlp.llm import Llm, refine, refining
from tests.nlp.llm.drafts import ABOUT_UNKNOWN, RICE, UNKNOWN, draft_of
from tests.nlp.llm.llama_server import serving
from tests.support.requirements import require_program


@pytest.fixture(scope="module")
def llm(tmp_path_factory):
    program, folder = require_program("llama-server"), tmp_path_factory.mktemp("llama")
    with serving(program, "HuggingFaceTB/SmolLM2-135M-Instruct", folder) as url:
        yield Llm(url, "smol", "sesame", timeout_seconds=300)


def test_a_tiny_model_answers_in_our_schema_and_cannot_spoil_the_draft(llm, monkeypatch):
    check = Mock(wraps=refining.possible_estimate)
    monkeypatch.setattr(refining, "possible_estimate", check)
    before = draft_of(RICE, UNKNOWN)
    after = refine(before, llm)
    answers = [json.loads(call.args[0]) for call in check.call_args_list]
    assert [list(answer) for answer in answers] == [list(ABOUT_UNKNOWN)] * 2
    assert (after.meal.items[0].carbs_g, after.doses) == (56, before.doses)
    assert 1 in [question.item for question in after.questions]
