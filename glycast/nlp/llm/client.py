"""An OpenAI-compatible chat endpoint that answers in a given JSON schema."""

import asyncio
import base64
import json
import re
import threading
from concurrent.futures import Future
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple

import httpx

from glycast.domain.time import MINUTE

_ATTEMPTS = 3
_FIRST_PAUSE_SECONDS = 0.25
_WORTH_RETRYING = frozenset([408, 429, 500, 502, 503, 504])
_REFUSED = frozenset([400, 422])
# A model that cannot see is told of as a bad request by some servers, and as a fault by others.
_PHOTO_REFUSED = frozenset([400, 413, 415, 422, 500])
# A poor model repeats itself, and Ollama's think past the deadline unless told not to. Some hosted
# models refuse one option or all, so each refusal drops the last.
_OPTIONS = {"max_tokens": 500, "temperature": 0, "reasoning_effort": "none"}
_THINKING = re.compile(r"<think>.*?</think>", re.DOTALL)
_MAX_REPLY_BYTES = 2**18
_LONGEST_LOADING_SECONDS = 10 * MINUTE

# Ollama stops loading a model when its client hangs up, so one late request is left open.
_left_open = threading.Lock()


class LlmError(Exception):
    """The message holds nothing that was sent or received, so it may be logged."""


@dataclass(frozen=True, slots=True)
class Llm:
    url: str = field(repr=False)
    model: str | None = None
    api_key: str | None = field(default=None, repr=False)
    # For one draft, retries included.
    timeout_seconds: float = 20

    @property
    def chat_url(self) -> httpx.URL:
        """From the server's address, the API's base or the route itself."""
        url = httpx.URL(self.url)
        base = url.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
        return url.copy_with(path=f"{base}/chat/completions")


class Prompt(NamedTuple):
    instructions: str
    text: str
    schema: dict[str, Any]
    jpeg: bytes | None = None


class Reply(NamedTuple):
    content: str
    has_seen_photo: bool


def ask(llm: Llm, prompt: Prompt) -> Reply:
    """Blocks until the deadline at most, and raises nothing but `LlmError`."""
    outcome: Future[Reply] = Future()
    threading.Thread(target=asyncio.run, args=[_settle(outcome, llm, prompt)], daemon=True).start()
    try:
        return outcome.result()
    except LlmError:
        raise
    except Exception as error:
        # Other errors' messages may quote the meal or the key.
        raise LlmError(type(error).__name__) from None


async def _settle(outcome: Future[Reply], llm: Llm, prompt: Prompt) -> None:
    # httpx times each read alone, so a reply that trickles in would never time out.
    asking = asyncio.create_task(_Chat(llm, prompt).reply())
    await asyncio.wait([asking], timeout=llm.timeout_seconds)
    if not asking.done():
        is_left_open = _left_open.acquire(blocking=False)
        outcome.set_exception(LlmError(f"none within {llm.timeout_seconds:g} s"))
        if is_left_open:
            await asyncio.wait([asking], timeout=_LONGEST_LOADING_SECONDS)
            _left_open.release()
        asking.cancel()
        await asyncio.gather(asking, return_exceptions=True)
    elif error := asking.exception():
        outcome.set_exception(error)
    else:
        outcome.set_result(asking.result())


class _Chat:
    def __init__(self, llm: Llm, prompt: Prompt) -> None:
        self._llm, self._prompt = llm, prompt
        self._deadline = asyncio.get_running_loop().time() + llm.timeout_seconds
        self._options = dict(_OPTIONS)

    async def reply(self) -> Reply:
        async with httpx.AsyncClient(timeout=None) as http:
            body = await self._post(http)
        # A model that refuses, or spends its whole reply on thinking, gives no content.
        content = json.loads(body)["choices"][0]["message"].get("content") or ""
        # Servers that do not enforce the schema leave thinking or a code fence around the answer.
        content = _THINKING.sub("", content)
        if not (content := content[content.find("{") : content.rfind("}") + 1]):
            raise LlmError("its reply was empty, cut short or not JSON")
        return Reply(content, self._prompt.jpeg is not None)

    def _request(self) -> dict[str, Any]:
        instructions, text, schema, jpeg = self._prompt
        content: str | list[dict[str, Any]] = text
        if jpeg:
            url = f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"
            content = [{"type": "text", "text": text}] if text else []
            content.append({"type": "image_url", "image_url": {"url": url}})
        return {
            **({"model": self._llm.model} if self._llm.model else {}),
            "messages": [
                {"role": "system", "content": instructions},
                {"role": "user", "content": content},
            ],
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "answer", "strict": True, "schema": schema},
            },
            **self._options,
        }

    async def _post(self, http: httpx.AsyncClient) -> bytes:
        key = self._llm.api_key
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        attempt = 1
        while True:
            async with http.stream(
                "POST", self._llm.chat_url, json=self._request(), headers=headers
            ) as response:
                if response.is_success:
                    return await _read(response)
            status, pause_seconds = response.status_code, 0.0
            if status in _REFUSED and self._options:
                self._options.popitem()
            elif status in _PHOTO_REFUSED and self._prompt.jpeg and self._prompt.text:
                self._prompt, self._options = self._prompt._replace(jpeg=None), dict(_OPTIONS)
            elif status in _WORTH_RETRYING and attempt < _ATTEMPTS:
                pause_seconds = _retry_after_seconds(response, attempt)
                attempt += 1
            else:
                raise LlmError(f"HTTP {status}")
            if asyncio.get_running_loop().time() + pause_seconds > self._deadline:
                raise LlmError("told to wait past the deadline")
            await asyncio.sleep(pause_seconds)


async def _read(response: httpx.Response) -> bytes:
    body = bytearray()
    async for chunk in response.aiter_bytes():
        body += chunk
        if len(body) > _MAX_REPLY_BYTES:
            raise LlmError("reply too long")
    return bytes(body)


def _retry_after_seconds(response: httpx.Response, attempt: int) -> float:
    header = response.headers.get("Retry-After", "")
    if header.replace(".", "", 1).isdecimal():
        return float(header)
    try:
        return (parsedate_to_datetime(header) - datetime.now(UTC)).total_seconds()
    except (TypeError, ValueError):
        return _FIRST_PAUSE_SECONDS * attempt
