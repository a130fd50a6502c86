"""Reading another Nightscout site, newest first."""

import hashlib
import time
from collections.abc import Iterator
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

import httpx
import orjson

from glycast.domain.errors import ConflictError, InvalidInputError
from glycast.domain.nightscout import Collection
from glycast.formats.nightscout.times import iso, milliseconds

START_MS = 4 * 10**12
FINISHED = 0
# Small enough for a site on a free host, where a device status can take 10 kB.
_PAGE_SIZES = {Collection.ENTRIES: 5000, Collection.TREATMENTS: 1000}
_OTHER_PAGE_SIZE = 500
_ORDERED_BY = {Collection.ENTRIES: "date", Collection.PROFILE: "startDate"}
_PATHS = {Collection.PROFILE: "profiles"}
_RETRY_AFTER_SECONDS = (1, 5, 20)
_TIMEOUT_SECONDS = 120


class Site:
    def __init__(self, address: str, secret: str | None) -> None:
        """The address may be as xDrip+ or a follower holds it, with the secret or token in it."""
        try:
            parts = urlsplit(address if "://" in address else f"https://{address}")
            path = parts.path.partition("/api/v")[0].rstrip("/")
            self.address = str(
                httpx.URL(f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{path}")
            )
        except (ValueError, httpx.InvalidURL):
            raise InvalidInputError("The site's address is not a URL.") from None
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise InvalidInputError("The site's address must begin with https://")
        token = parse_qs(parts.query).get("token", [""])[0]
        # Nightscout takes a token's SHA-1 too, which keeps it out of the site's access log.
        credential = secret or token or unquote(parts.password or parts.username or "")
        headers = (
            {"api-secret": hashlib.sha1(credential.encode()).hexdigest()} if credential else {}
        )
        self._client = httpx.Client(headers=headers, timeout=_TIMEOUT_SECONDS)
        self._has_answered = False

    def close(self) -> None:
        self._client.close()

    def pages(self, collection: Collection, before_ms: int) -> Iterator[tuple[list[Any], int]]:
        """Each with the `before_ms` that goes on from it. Pages overlap, so that no tie is cut."""
        if collection is Collection.FOOD:
            yield self._get(collection, {}), FINISHED
            return
        field = _ORDERED_BY.get(collection, "created_at")
        size = usual_size = _PAGE_SIZES.get(collection, _OTHER_PAGE_SIZE)
        while before_ms != FINISHED:
            bound = before_ms if field == "date" else iso(before_ms)
            page = self._get(collection, {f"find[{field}][$lt]": bound, "count": size})
            places = next(filter(None, (_places_ms(item, field) for item in reversed(page))), [-1])
            if min(places) > before_ms:
                raise ConflictError(
                    f"The site ignores find[{field}], so its {collection} cannot be paged."
                )
            bounds = [place // 1000 * 1000 + 1000 for place in places]
            if max(bounds) >= before_ms and len(page) >= size:
                # It may have ended in the second in which it began, and hide more of that.
                size *= 4
                continue
            next_ms = max((b for b in bounds if b < before_ms), default=before_ms - 1000)
            before_ms, size = max(next_ms, FINISHED), usual_size
            yield page, before_ms

    def _get(self, collection: Collection, query: dict[str, Any]) -> list[Any]:
        response = self._answer(
            f"{self.address}/api/v1/{_PATHS.get(collection, collection)}.json", query
        )
        if response.status_code in (401, 403):
            raise InvalidInputError(
                f"The site withholds its {collection}. Give its secret, or a token that may read."
            )
        if response.status_code == 404 and collection in (Collection.FOOD, Collection.ACTIVITY):
            return []
        if response.is_redirect:
            raise InvalidInputError(
                "The site redirects. Give the address that a browser ends up at."
            )
        try:
            page = orjson.loads(response.content)
        except orjson.JSONDecodeError:
            page = None
        if response.is_error or not isinstance(page, list):
            raise InvalidInputError(
                f"The site did not answer as Nightscout does (HTTP {response.status_code})."
            )
        return page

    def _answer(self, url: str, query: dict[str, Any]) -> httpx.Response:
        cause = ""
        for seconds in (0, *_RETRY_AFTER_SECONDS):
            time.sleep(seconds)
            try:
                response = self._client.get(url, params=query)
            except httpx.RequestError as error:
                cause = f"{type(error).__name__}: {error}"
                if isinstance(error, httpx.ConnectError) and not self._has_answered:
                    raise InvalidInputError(
                        f"{self.address} cannot be reached ({error})."
                    ) from None
                continue
            self._has_answered = True
            if not (response.is_server_error or response.status_code == 429):
                return response
            cause = f"HTTP {response.status_code}"
        raise ConflictError(f"The site is not answering ({cause}). Run this again to go on.")


def _places_ms(item: Any, field: str) -> list[int]:
    """Where a document may sort, if its time can be read.

    MongoDB orders a time in words as text, whatever its offset. But a site with DE_NORMALIZE_DATES
    holds the text in UTC, and adds the offset as it answers.
    """
    value: Any = item.get(field) if isinstance(item, dict) else None
    if type(value) in (int, float):
        return [int(value)]
    try:
        return [milliseconds(str(value)[:19]), milliseconds(value)]
    except ValueError:
        return []
