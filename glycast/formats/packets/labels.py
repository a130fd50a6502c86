"""Reading a nutrition label in a photo, looking again more closely until its figures add up."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from PIL import Image

from glycast.domain.packets import Packet
from glycast.formats.packets import ocr
from glycast.formats.packets.label_table import read_label
from glycast.formats.packets.label_words import Nutrient, amounts_in, names_in, plain
from glycast.formats.packets.printed import Printed, tilt_of

# Text that is read the right way up averages well over this, and upside down well under.
_UPRIGHT_CONFIDENCE = 0.85
_FEWEST_RUNS = 4
_TITLE = re.compile("nutri|nahrwert")


class LabelReading(NamedTuple):
    packet: Packet | None
    # Whether the photo seems to show a label, whether or not it could be read.
    shows_label: bool
    # All that was read, at every look.
    text: str


def read_photo(
    image: Image.Image, read_text: Callable[[Image.Image], list[Printed]] = ocr.read_text
) -> LabelReading:
    best, shows_label, texts = None, False, []
    for runs in _looks(image, read_text):
        texts += [run.text for run in runs]
        best = read_label(runs) or best
        shows_label |= best is not None or len(_nutrients_named(runs)) >= 3
        if best and best.adds_up:
            break
    return LabelReading(best, shows_label, " ".join(texts))


def _looks(
    image: Image.Image, read_text: Callable[[Image.Image], list[Printed]]
) -> Iterator[list[Printed]]:
    """The photo as it is, then turned upright, then its table alone, level and enlarged."""
    runs = read_text(image)
    if not _is_sideways(runs):
        yield runs
    turns = [(image, runs)] if not _is_sideways(runs) else []
    for degrees in _turns_to_try(runs):
        turned = image.rotate(degrees, expand=True)
        turns.append((turned, read_text(turned)))
        yield turns[-1][1]
        if _confidence(turns[-1][1]) > _UPRIGHT_CONFIDENCE:
            break
    image, runs = max(
        turns, key=lambda turn: (len(_nutrients_named(turn[1])), _confidence(turn[1]))
    )
    if _nutrients_named(runs) or any(_TITLE.search(plain(run.text)) for run in runs):
        for margin in (5, 2):
            yield read_text(_table_alone(image, runs, margin))


def _is_sideways(runs: Sequence[Printed]) -> bool:
    standing = sum(run.height for run in runs if run.height > 1.5 * run.width)
    return standing > sum(run.width for run in runs if run.width > 1.5 * run.height)


def _turns_to_try(runs: Sequence[Printed]) -> tuple[int, ...]:
    if _is_sideways(runs):
        # The library reads standing text as if the photo were turned anticlockwise.
        return (90, 270) if _confidence(runs) > _UPRIGHT_CONFIDENCE else (270, 90)
    is_unread = len(runs) >= _FEWEST_RUNS and not _nutrients_named(runs)
    return (180,) if is_unread and _confidence(runs) < _UPRIGHT_CONFIDENCE else ()


def _confidence(runs: Sequence[Printed]) -> float:
    return sum(run.confidence for run in runs) / max(len(runs), 1)


def _nutrients_named(runs: Sequence[Printed]) -> set[Nutrient]:
    return {name.nutrient for run in runs for name in names_in(plain(run.text))} - {Nutrient.OTHER}


def _table_alone(image: Image.Image, runs: Sequence[Printed], margin_lines: int) -> Image.Image:
    table = [run for run in runs if _is_of_table(plain(run.text))]
    margin = margin_lines * sorted(run.height for run in table)[len(table) // 2]
    left = max(0, min(run.x - run.width / 2 for run in table) - margin)
    right = min(image.width, max(run.x + run.width / 2 for run in table) + margin)
    top = max(0, min(run.y for run in table) - 1.5 * margin)
    bottom = min(image.height, max(run.y for run in table) + margin)
    part = image.crop((round(left), round(top), round(right), round(bottom)))
    degrees = math.degrees(tilt_of(table))
    return part.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor="white")


def _is_of_table(text: str) -> bool:
    has_amount = any(amount.unit in ("g", "kj", "kcal") for amount in amounts_in(text))
    return (has_amount and len(text) < 20) or bool(_TITLE.search(text)) or bool(names_in(text))
