import json
from unittest.mock import Mock

import pytest

from glycast.nlp.llm import refining
from glycast.nlp.llm.client import Llm
from tests.nlp.llm.drafts import without_and_with
from tests.nlp.llm.llama_server import serving
from tests.support.requirements import require_program

pytestmark = pytest.mark.process


@pytest.fixture(scope="module")
def llm(tmp_path_factory):
    program, folder = require_program("llama-server"), tmp_path_factory.mktemp("llama")
    with serving(program, "HuggingFaceTB/SmolLM2-135M-Instruct", folder) as url:
        yield Llm(url, "smol", "sesame", timeout_seconds=300)


def test_a_tiny_blind_model_answers_in_our_schema_and_moves_no_number(llm, table, monkeypatch):
    check = Mock(wraps=refining.reading_of)
    monkeypatch.setattr(refining, "reading_of", check)
    before, after = without_and_with(llm, table, "an apple, took 4 units", photo=b"\xff\xd8")
    answer, _, has_seen_photo, *_ = check.call_args.args
    assert (list(json.loads(answer)), has_seen_photo) == (["foods"], False)
    assert (after.meal, after.doses) == (before.meal, before.doses)
