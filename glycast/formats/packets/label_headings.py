"""What a label's figures are for: 100 g or ml, or a serving, and how large that is."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from glycast.formats.packets.label_words import amounts_in, names_in
from glycast.formats.packets.printed import Printed

_AMERICAN = re.compile(
    r"nutrition ?fact|daily ?val|% ?dv|amount ?(per|/) ?serv|per ?container|valeur ?quotidienne"
)
_PER_100 = re.compile(r"(?<![\d.,(])100 ?(g|ml|9\b|q\b)")
_SERVING = re.compile(
    r"serv\w*\.? ?size|serving|portion|porcion|racion|porti[ea]|porzione|\bper (?=\d)|\bpour (?=\d)"
)
_SERVING_SIZE = re.compile(r"serv\w*\.? ?size|\bper (?=[\d/ ]+[a-z ]+\()")
# In brackets a final 9 without a unit is the g.
_SIZE = re.compile(r"(?<![\d.,])(\d{1,4}(?:[.,]\d\d?)?) ?(g|ml|9(?=\)))(?![a-z]{3})")
_LARGEST_SERVING = 1000


class Headings(NamedTuple):
    is_american: bool
    # g or ml, of the column for 100.
    unit: str
    x_of_100: float | None
    x_of_servings: list[float]
    # The size that the label calls a serving, with its unit.
    serving: tuple[float, str] | None
    # Every weight or volume outside the table's rows, the serving's first.
    sizes: list[float]

    def is_nearer_a_serving(self, x: float) -> bool:
        """Also true if no serving's heading was read, since then it cannot be told."""
        distance = abs(x - (self.x_of_100 or 0))
        return not self.x_of_servings or any(abs(x - at) < distance for at in self.x_of_servings)


def headings_of(runs: Sequence[Printed]) -> Headings:
    """The runs are level, and their text is `plain`."""
    hundreds = [(run, found) for run in runs if (found := _PER_100.search(run.text))]
    # A heading stands alone. A sentence may mention 100 g too.
    run, hundred = min(hundreds, key=lambda pair: len(pair[0].text), default=(None, None))
    says_serving = any(_SERVING_SIZE.search(run.text) for run in runs)
    serving = _serving(runs, _SERVING_SIZE) or _serving(runs, _SERVING)
    has_kj = any(amount.unit == "kj" for run in runs for amount in amounts_in(run.text))
    is_american = any(_AMERICAN.search(run.text) for run in runs) or says_serving
    is_for_100 = bool(hundred) and (not serving or serving[0] != 100)
    sizes = [size for run in runs if not names_in(run.text) for size, _ in _sizes_in(run.text)]
    return Headings(
        is_american=is_american and not has_kj and not is_for_100,
        unit="ml" if hundred and hundred[1] == "ml" else "g",
        x_of_100=run.x_at(sum(hundred.span()) / 2) if run and hundred else None,
        x_of_servings=[r.x_at(m.end()) for r in runs if (m := _SERVING.search(r.text))],
        serving=serving,
        sizes=list(dict.fromkeys([*(serving or ())[:1], *sizes])),
    )


def _serving(runs: Sequence[Printed], words: re.Pattern[str]) -> tuple[float, str] | None:
    """It follows the words on their line, or stands on the line below."""
    for run in runs:
        if not (found := words.search(run.text)):
            continue
        near = [
            other
            for other in runs
            if -0.6 < (other.y - run.y) / run.height < (1.6 if words is _SERVING_SIZE else 0.6)
            and other is not run
            and other.x > run.x_at(0)
            and not names_in(other.text)
            and words is _SERVING_SIZE
        ]
        own = run.text[found.end() :]
        own = own[: names[0].start] if (names := names_in(own)) else own
        for text in (own, *(other.text for other in near)):
            sizes = _sizes_in(text)
            if sizes and (words is _SERVING_SIZE or sizes[0][0] != 100):
                return min(sizes[:2], key=lambda size: size[1] != "g")
    return None


def _sizes_in(text: str) -> list[tuple[float, str]]:
    found = ((float(size.replace(",", ".")), unit) for size, unit in _SIZE.findall(text))
    return [(n, "ml" if unit == "ml" else "g") for n, unit in found if 0 < n <= _LARGEST_SERVING]
