"""Reading a nutrition label in a photo, looking again more closely until its figures add up."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from PIL import Image

from glycast.domain.packets import Packet
from glycast.formats.packets import ocr
from glycast.formats.packets.label_table import read_label
from glycast.formats.packets.label_words import Nutrient, amounts_in, names_in, respelled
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
    """The sums cannot check a serving's size, or a gram or two, so a second look must agree."""
    packets: list[Packet] = []
    shows_label, texts = False, []
    for runs in _looks(image, read_text):
        texts += [run.text for run in runs]
        packet = read_label(runs)
        shows_label |= packet is not None or len(_nutrients_named(runs)) >= 3
        for earlier in packets if packet else ():
            if packet and _agree(earlier, packet) and (earlier.adds_up or packet.adds_up):
                best = max(earlier, packet, key=lambda p: (p.adds_up, bool(p.serving_size)))
                return LabelReading(best, True, " ".join(texts))
        packets += [packet] if packet else []
    summed = [packet for packet in packets if packet.adds_up]
    disputed = [replace(packet, adds_up=False) for packet in summed] if len(summed) > 1 else summed
    return LabelReading(next(reversed(disputed or packets), None), shows_label, " ".join(texts))


def _agree(one: Packet, other: Packet) -> bool:
    carbs = [(each.per_100 or each.per_serving) for each in (one, other)]
    sizes = {one.serving_size, other.serving_size} - {None}
    return len({each and each.carbs_g for each in carbs}) == 1 and len(sizes) < 2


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
    if _nutrients_named(runs) or any(_TITLE.search(respelled(run.text)) for run in runs):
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
    return {name.nutrient for run in runs for name in names_in(respelled(run.text))} - {
        Nutrient.OTHER
    }


def _table_alone(image: Image.Image, runs: Sequence[Printed], margin_lines: int) -> Image.Image:
    table = [run for run in runs if _is_of_table(respelled(run.text))]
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
