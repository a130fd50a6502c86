"""The objects of a JSON list or of JSON Lines, one at a time: a whole list would fill memory."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple, TextIO, TypeAlias

import orjson

from glycast.domain.errors import InvalidInputError
from glycast.formats.vendors.findings import Findings
from glycast.formats.vendors.options import MAX_RECORD_CHARACTERS

Document: TypeAlias = dict[str, Any]

# Nightscout's API v3 wraps its list in an object.
_OPENING = re.compile(r'\s*(\[(?=\s*[{\]])|\{[^\[{]{0,100}"result"\s*:\s*\[|(?=\{))')
_BEFORE_OBJECT = re.compile(r"[\s,]*(?=\{)")
_END_OF_OBJECT = re.compile(r"\}(?=,\s{0,80}\{)")
_CLOSING = re.compile(r'\](?:\s*,\s*"status"\s*:\s*\d+)?\s*\}?\s*')


class JsonFormat(NamedTuple):
    name: str
    recognises: Callable[[Document], bool]
    read: Callable[[Document, Findings], None]


def is_json(start: str) -> bool:
    return bool(_OPENING.match(start))


def documents(start: str, rest: TextIO) -> Iterator[Document]:
    opening = _OPENING.match(start)
    assert opening
    decode, text, at, count = json.JSONDecoder().raw_decode, start, opening.end(), 0
    while True:
        more = rest.read(MAX_RECORD_CHARACTERS)
        text, at = text[at:] + more, 0
        # An object that begins later may end in the text that is still to be read.
        safe_end = len(text) - (MAX_RECORD_CHARACTERS if more else 0)
        run, at = _whole_objects(text, at, safe_end)
        count += len(run)
        yield from run
        while at < safe_end and (between := _BEFORE_OBJECT.match(text, at)):
            count += 1
            try:
                document, at = decode(text, between.end())
            except (ValueError, RecursionError):
                raise InvalidInputError(
                    f"Item {count} is not valid JSON, is cut short, or is over 1 MiB."
                ) from None
            yield document
        if not more or at < safe_end:
            break
    ending = text[at:].lstrip(", \t\n")
    if not (_CLOSING.fullmatch(ending) if opening[1] else not ending):
        raise InvalidInputError(f"The JSON is cut short, or is not a list, after item {count}.")


def _whole_objects(text: str, at: int, safe_end: int) -> tuple[list[Document], int]:
    """Thousands in one call, three times as fast. What it cannot take is read one by one."""
    first, cut = _BEFORE_OBJECT.match(text, at), _END_OF_OBJECT.search(text, max(at, safe_end))
    if first and cut and at < safe_end:
        with suppress(orjson.JSONDecodeError):
            run = orjson.loads(f"[{text[first.end() : cut.end()]}]")
            if all(type(document) is dict for document in run):
                return run, cut.end()
    return [], at


def read_documents(found_in: Iterable[Document], json_format: JsonFormat, found: Findings) -> None:
    for found.row, document in enumerate(found_in, 1):
        try:
            json_format.read(document, found)
        except ValueError as error:
            found.reject(str(error))
