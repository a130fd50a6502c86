"""An OpenAI-compatible chat endpoint that answers in a given JSON schema."""

import asyncio
import json
import re
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

import httpx

_ATTEMPTS = 3
_FIRST_PAUSE_SECONDS = 0.25
_WORTH_RETRYING = frozenset([408, 429, 500, 502, 503, 504])
_REFUSED = frozenset([400, 422])
_FLAT_OBJECT = re.compile(r"\{[^{}]*\}")
_MAX_REPLY_BYTES = 2**18


class LlmError(Exception):
    """The message holds nothing that was sent or received, so it may be logged."""


@dataclass(frozen=True, slots=True)
class Llm:
    url: str = field(repr=False)
    model: str | None = None
    api_key: str | None = field(default=None, repr=False)
    # For all the requests about one draft together, retries included.
    timeout_seconds: float = 20

    @property
    def chat_url(self) -> httpx.URL:
        """From the server's address, the API's base or the route itself."""
        url = httpx.URL(self.url)
        base = url.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
        return url.copy_with(path=f"{base}/chat/completions")


class Chat:
    """Requests that share one deadline, on the event loop's clock."""

    def __init__(self, llm: Llm, http: httpx.AsyncClient) -> None:
        self._llm = llm
        self._http = http
        self._deadline = asyncio.get_running_loop().time() + llm.timeout_seconds
        # Ollama's models think past the deadline unless told not to. Some hosted models refuse
        # one option or both, so each refusal drops the last.
        self._options: dict[str, Any] = {"temperature": 0, "reasoning_effort": "none"}

    async def ask(self, instructions: str, text: str, schema: dict[str, Any]) -> str:
        request = {
            **({"model": self._llm.model} if self._llm.model else {}),
            "messages": [
                {"role": "system", "content": instructions},
                {"role": "user", "content": text},
            ],
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "answer", "strict": True, "schema": schema},
            },
        }
        # httpx times each read alone, so a reply that trickles in would never time out.
        async with asyncio.timeout_at(self._deadline):
            reply = await self._post(request)
        # A model that refuses, or spends its whole reply on thinking, gives no content.
        content = json.loads(reply)["choices"][0]["message"].get("content") or ""
        # Servers that do not enforce the schema leave thinking or a code fence around the answer.
        objects: list[str] = _FLAT_OBJECT.findall(content)
        return objects[-1] if objects else ""

    async def _post(self, request: dict[str, Any]) -> bytes:
        key = self._llm.api_key
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        attempt = 1
        while True:
            async with self._http.stream(
                "POST", self._llm.chat_url, json=request | self._options, headers=headers
            ) as response:
                if response.is_success:
                    return await _read(response)
            if response.status_code in _REFUSED and self._options:
                self._options.popitem()
            elif response.status_code in _WORTH_RETRYING and attempt < _ATTEMPTS:
                await self._pause(_retry_after_seconds(response, attempt))
                attempt += 1
            else:
                raise LlmError(f"HTTP {response.status_code}")

    async def _pause(self, seconds: float) -> None:
        if asyncio.get_running_loop().time() + seconds > self._deadline:
            raise LlmError("told to wait past the deadline")
        await asyncio.sleep(seconds)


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
