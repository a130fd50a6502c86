"""Whether a command printed what the manual shows. An ellipsis stands for anything."""

import json
import re


def is_shown(printed, kind, shown):
    if kind == "text output":
        return _fits(" ".join(printed.split()), f"…{' '.join(shown.split())}…")
    expected = _documents(shown)
    return _holds(_documents(printed)[-len(expected) :], expected, kind == "json shape")


def _fits(text, pattern):
    return re.fullmatch(".*".join(map(re.escape, pattern.split("…"))), text, re.DOTALL) is not None


def _documents(text):
    documents = []
    while text := text.strip():
        document, end = json.JSONDecoder().raw_decode(text)
        documents, text = [*documents, document], text[end:]
    return documents


def _holds(got, shown, shape_only):
    """The manual may leave out fields, and the end of a list that is not empty."""
    if shown == "…":
        return True
    if isinstance(shown, dict):
        return isinstance(got, dict) and all(
            name in got and _holds(got[name], value, shape_only) for name, value in shown.items()
        )
    if isinstance(shown, list) and shown:
        return (
            isinstance(got, list)
            and len(got) >= len(shown)
            and all(_holds(*pair, shape_only) for pair in zip(got, shown, strict=False))
        )
    if shape_only:
        return type(got) is type(shown) or {type(got), type(shown)} == {int, float}
    return isinstance(got, str) and _fits(got, shown) if isinstance(shown, str) else got == shown
