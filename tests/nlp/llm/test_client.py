import json
import logging
import select
import socket
import threading
import time
from email.utils import formatdate

import pytest

from glycast.nlp.llm.answers import Answer
from glycast.nlp.llm.client import Llm, LlmError, Prompt, ask
from glycast.nlp.llm.refining import read_by
from tests.nlp.llm.drafts import BRITAIN, answer

PROMPT = Prompt("Read it.", "khachapuri", Answer.model_json_schema())
ANSWER = answer(("khachapuri", "cheese pizza", 200, "g"))


def answered(llm):
    return json.loads(ask(llm, PROMPT).content) == ANSWER


def failure_of(llm):
    with pytest.raises(LlmError) as failure:
        ask(llm, PROMPT)
    return str(failure.value)


def status(code, headers=(), body=b""):
    return lambda request: request.send(code, body, headers)


def late(request):
    time.sleep(1)
    request.complete(ANSWER)


def trickling(request):
    request.send(200)
    for _ in range(20):
        request.wfile.write(b" ")
        time.sleep(0.05)
    request.send = lambda _, body: request.wfile.write(body)
    request.complete(ANSWER)


def endless(request):
    request.send(200)
    while True:
        request.wfile.write(b" " * 2**16)


@pytest.mark.parametrize("path", ["", "/", "/v1", "/v1/", "/v1/chat/completions"])
def test_the_request_names_the_model_key_and_schema(endpoint, path):
    endpoint.replies = [ANSWER]
    assert answered(Llm(endpoint.url.removesuffix("/v1") + path, "smol", "sesame"))
    [request] = endpoint.requests
    assert request.path == "/v1/chat/completions"
    assert request.headers["Authorization"] == "Bearer sesame"
    assert request.json["model"] == "smol"
    schema = request.json["response_format"]["json_schema"]["schema"]
    assert set(schema["required"]) == set(ANSWER)


@pytest.mark.parametrize("failure", [status(429), status(503), status(429, {"Retry-After": "?"})])
def test_a_passing_failure_is_retried(endpoint, failure):
    endpoint.replies = [failure, ANSWER]
    assert answered(Llm(endpoint.url))


@pytest.mark.slow
def test_a_retry_waits_as_long_as_it_was_told_to(endpoint):
    opens_at = time.monotonic() + 1

    def limited(request):
        if time.monotonic() < opens_at:
            return request.send(429, headers={"Retry-After": "1"})
        return request.complete(ANSWER)

    endpoint.replies = [limited]
    assert answered(Llm(endpoint.url))
    assert len(endpoint.requests) <= 2


@pytest.mark.parametrize("wait", ["3600", formatdate(2**32, usegmt=True)])
def test_a_wait_past_the_deadline_ends_the_asking(endpoint, wait):
    endpoint.replies = [status(429, {"Retry-After": wait}), ANSWER]
    assert "past the deadline" in failure_of(Llm(endpoint.url))
    assert len(endpoint.requests) == 1


@pytest.mark.parametrize(("code", "attempts"), [(500, 3), (400, 4), (401, 1), (307, 1)])
def test_a_lasting_failure_is_given_up(endpoint, code, attempts):
    endpoint.replies = [status(code, {"Location": f"{endpoint.url}/elsewhere"})]
    assert failure_of(Llm(endpoint.url))
    assert len(endpoint.requests) == attempts


@pytest.mark.slow
def test_options_that_a_model_refuses_are_dropped_without_using_up_the_retries(endpoint):
    endpoint.replies = [status(422), status(400), status(429), status(503), ANSWER]
    assert answered(Llm(endpoint.url))
    sent = [(r.json.get("temperature"), r.json.get("reasoning_effort")) for r in endpoint.requests]
    assert sent[:3] == [(0, "none"), (0, None), (None, None)]


@pytest.mark.parametrize("reply", ["```json\n%s\n```", '<think>{"foods": 1}?</think>\n%s'])
def test_the_answer_is_found_after_thinking_or_in_a_fence(endpoint, reply):
    endpoint.replies = [reply % json.dumps(ANSWER)]
    assert answered(Llm(endpoint.url))


@pytest.mark.parametrize(
    "message",
    [{"content": None, "refusal": "No."}, {"reasoning": "Hm"}, {"content": '{"foods": [{"sa'}],
)
def test_an_empty_or_cut_reply_is_no_answer(endpoint, message):
    body = json.dumps({"choices": [{"message": message}]}).encode()
    endpoint.replies = [status(200, body=body)]
    assert "empty, cut short" in failure_of(Llm(endpoint.url))


@pytest.mark.slow
def test_a_model_that_loads_slowly_is_not_hung_up_on(endpoint):
    """Ollama stops loading a model when its client goes, and would start again for the next."""
    has_timed_out, is_loaded = threading.Event(), threading.Event()

    def loading(request):
        has_timed_out.wait(30)
        has_hung_up = select.select([request.connection], [], [], 0.3)[0]
        if is_loaded.is_set() or not has_hung_up:
            is_loaded.set()
            request.complete(ANSWER)

    endpoint.replies = [loading]
    assert "within 0.2 s" in failure_of(Llm(endpoint.url, timeout_seconds=0.2))
    has_timed_out.set()
    assert is_loaded.wait(10)
    assert answered(Llm(endpoint.url))


@pytest.mark.slow
@pytest.mark.parametrize("slow", [late, trickling])
def test_a_slow_answer_is_not_waited_for(endpoint, slow):
    endpoint.replies = [slow]
    assert failure_of(Llm(endpoint.url, timeout_seconds=0.3))
    assert answered(Llm(endpoint.url))


@pytest.mark.parametrize("body", [b"", b"<html>", b"\xff", b"[]", b'{"choices": []}', b"[" * 2000])
def test_a_reply_that_is_no_completion_is_no_answer(endpoint, body):
    endpoint.replies = [status(200, body=body)]
    assert failure_of(Llm(endpoint.url))


def test_an_endless_reply_is_cut_off(endpoint):
    endpoint.replies = [endless]
    assert failure_of(Llm(endpoint.url)) == "reply too long"


def test_a_dead_endpoint_is_no_answer():
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        assert failure_of(Llm(f"http://127.0.0.1:{not_listening.getsockname()[1]}"))


def test_neither_the_meal_nor_the_key_is_logged(endpoint, table, caplog):
    caplog.set_level(logging.DEBUG)
    endpoint.replies = [status(401, body=b"khachapuri: sesame is the wrong key")]
    llm = Llm(endpoint.url, api_key="sesame")
    assert read_by(llm, PROMPT, table, BRITAIN) is None
    assert "HTTP 401" in caplog.text
    assert "khachapuri" not in caplog.text
    assert "sesame" not in caplog.text + repr(llm)
