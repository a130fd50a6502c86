"""The kind of a dose, from the words that an app offers for it."""

from glycast.domain.entries import DoseKind
from glycast.formats.vendors.cells import word

# Mixtures come first, since their names hold the words of their parts.
_STEMS = {
    DoseKind.PREMIXED: ("mix", "misch"),
    DoseKind.INTERMEDIATE: ("intermedi", "nph"),
    DoseKind.LONG_ACTING: ("long", "lang", "lent", "larg", "basal"),
    DoseKind.BOLUS: ("rapid", "fast", "short", "schnell", "kurz", "snel", "snabb", "bolus"),
}


def kind_named(text: str) -> DoseKind:
    said = word(text)
    kinds = (kind for kind, stems in _STEMS.items() if any(stem in said for stem in stems))
    return next(kinds, DoseKind.UNKNOWN)
