import json
import logging
import socket
import time
from email.utils import formatdate

import pytest

from glycast.nlp.llm import Llm, refine
from tests.nlp.llm.drafts import ABOUT_UNKNOWN, RICE, UNKNOWN, draft_of

DRAFT = draft_of(UNKNOWN)


def status(code, headers=(), body=b""):
    return lambda request: request.send(code, body, headers)


def late(request):
    time.sleep(1)
    request.complete(ABOUT_UNKNOWN)


def trickling(request):
    request.send(200)
    for _ in range(20):
        request.wfile.write(b" ")
        time.sleep(0.05)
    request.send = lambda _, body: request.wfile.write(body)
    request.complete(ABOUT_UNKNOWN)


def endless(request):
    request.send(200)
    while True:
        request.wfile.write(b" " * 2**16)


@pytest.mark.parametrize("path", ["", "/", "/v1", "/v1/", "/v1/chat/completions"])
def test_the_request_names_the_model_key_and_schema(endpoint, path):
    endpoint.replies = [ABOUT_UNKNOWN]
    refine(DRAFT, Llm(endpoint.url.removesuffix("/v1") + path, "smol", "sesame"))
    [request] = endpoint.requests
    assert request.path == "/v1/chat/completions"
    assert request.headers["Authorization"] == "Bearer sesame"
    assert request.json["model"] == "smol"
    schema = request.json["response_format"]["json_schema"]["schema"]
    assert set(schema["required"]) == set(ABOUT_UNKNOWN)


@pytest.mark.parametrize("failure", [status(429), status(503), status(429, {"Retry-After": "?"})])
def test_a_passing_failure_is_retried(endpoint, failure):
    endpoint.replies = [failure, ABOUT_UNKNOWN]
    assert refine(DRAFT, Llm(endpoint.url)).meal.carbs_g == 75


def test_a_retry_waits_as_long_as_it_was_told_to(endpoint):
    opens_at = time.monotonic() + 1

    def limited(request):
        if time.monotonic() < opens_at:
            return request.send(429, headers={"Retry-After": "1"})
        return request.complete(ABOUT_UNKNOWN)

    endpoint.replies = [limited]
    assert refine(DRAFT, Llm(endpoint.url)).meal.carbs_g == 75
    assert len(endpoint.requests) <= 2


@pytest.mark.parametrize("wait", ["3600", formatdate(2**32, usegmt=True)])
def test_a_wait_past_the_deadline_ends_the_asking(endpoint, wait):
    endpoint.replies = [status(429, {"Retry-After": wait}), ABOUT_UNKNOWN]
    draft = draft_of(UNKNOWN, RICE)
    assert refine(draft, Llm(endpoint.url)) == draft
    assert len(endpoint.requests) == 1


@pytest.mark.parametrize(("code", "attempts"), [(500, 3), (400, 3), (401, 1), (307, 1)])
def test_a_lasting_failure_is_given_up(endpoint, code, attempts):
    endpoint.replies = [status(code, {"Location": f"{endpoint.url}/elsewhere"})]
    assert refine(DRAFT, Llm(endpoint.url)) == DRAFT
    assert len(endpoint.requests) == attempts


def test_options_that_a_model_refuses_are_dropped_without_using_up_the_retries(endpoint):
    endpoint.replies = [status(422), status(400), status(429), status(503), ABOUT_UNKNOWN]
    assert refine(DRAFT, Llm(endpoint.url)).meal.carbs_g == 75
    sent = [(r.json.get("temperature"), r.json.get("reasoning_effort")) for r in endpoint.requests]
    assert sent[:3] == [(0, "none"), (0, None), (None, None)]


@pytest.mark.parametrize("reply", ["```json\n%s\n```", '<think>{"is_food": 1}?</think>\n%s'])
def test_the_answer_is_found_after_thinking_or_in_a_fence(endpoint, reply):
    endpoint.replies = [reply % json.dumps(ABOUT_UNKNOWN)]
    assert refine(DRAFT, Llm(endpoint.url)).meal.carbs_g == 75


@pytest.mark.parametrize(
    "message",
    [{"content": None, "refusal": "No."}, {"reasoning": "Hm"}, {"content": '{"is_food": tr'}],
)
def test_an_empty_or_cut_reply_is_logged_and_the_next_food_is_asked_about(
    endpoint, caplog, message
):
    body = json.dumps({"choices": [{"message": message}]}).encode()
    endpoint.replies = [status(200, body=body), ABOUT_UNKNOWN]
    assert refine(draft_of(UNKNOWN, UNKNOWN), Llm(endpoint.url)).meal.carbs_g == 75
    assert "empty, cut short" in caplog.text


@pytest.mark.parametrize("slow", [late, trickling])
def test_a_slow_answer_is_not_waited_for(endpoint, slow):
    endpoint.replies = [slow]
    assert refine(DRAFT, Llm(endpoint.url, timeout_seconds=0.3)) == DRAFT
    assert refine(DRAFT, Llm(endpoint.url)).meal.carbs_g == 75


@pytest.mark.parametrize("body", [b"", b"<html>", b"\xff", b"[]", b'{"choices": []}', b"[" * 2000])
def test_a_reply_that_is_no_completion_changes_nothing(endpoint, body):
    endpoint.replies = [status(200, body=body)]
    assert refine(DRAFT, Llm(endpoint.url)) == DRAFT


def test_an_endless_reply_is_cut_off(endpoint, caplog):
    endpoint.replies = [endless]
    assert refine(DRAFT, Llm(endpoint.url)) == DRAFT
    assert "reply too long" in caplog.text


def test_a_dead_endpoint_changes_nothing():
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        assert refine(DRAFT, Llm(f"http://127.0.0.1:{not_listening.getsockname()[1]}")) == DRAFT


def test_answers_from_before_a_failure_are_kept(endpoint):
    endpoint.replies = [ABOUT_UNKNOWN, status(401)]
    assert refine(draft_of(RICE, UNKNOWN), Llm(endpoint.url)).meal.carbs_g == 56 + 75


def test_neither_the_meal_nor_the_key_is_logged(endpoint, caplog):
    caplog.set_level(logging.DEBUG)
    endpoint.replies = [status(401, body=b"khachapuri: sesame is the wrong key")]
    llm = Llm(endpoint.url, api_key="sesame")
    refine(DRAFT, llm)
    assert "HTTP 401" in caplog.text
    assert "khachapuri" not in caplog.text
    assert "sesame" not in caplog.text + repr(llm)
