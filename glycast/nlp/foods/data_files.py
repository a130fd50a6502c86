"""Reading the files of `data`, which ship with the package."""

import csv
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable

from glycast.nlp.foods.locale import LANGUAGES

DATA = files("glycast.nlp.foods") / "data"


@cache
def data_rows(file_name: str) -> list[dict[str, str]]:
    return list(csv.DictReader((DATA / file_name).read_text(encoding="utf-8").splitlines()))


def sectioned_lines(file: Traversable) -> Iterator[tuple[str, str, str]]:
    """Each line, after the name and the rest of the "[name] rest" line that it stands under."""
    section = rest = ""
    for line in file.read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            section, _, rest = line[1:].partition("]")
        elif line and not line.startswith("#"):
            yield section, rest.strip(), line


def listed_in(language: str, lists: str) -> list[str]:
    """One language's part of "bread; loaf / Brot / pan"."""
    parts, position = lists.split("/"), LANGUAGES.index(language)
    if position >= len(parts):
        return []
    return [name for listed in parts[position].split(";") if (name := listed.strip())]
