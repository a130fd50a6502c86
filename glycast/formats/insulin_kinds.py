"""The kind of a dose, from its brand or from the words that an app offers for it."""

import re

from glycast.domain.entries import DoseKind
from glycast.domain.insulin_brands import BRANDS, FAMILIES
from glycast.formats.vendors.cells import word

_FAMILY = f"(?:{'|'.join(FAMILIES).lower()})"
# Mixtures come first, since their names hold the names of their parts.
_STEMS = {
    DoseKind.PREMIXED: f"mix|misch|7030|7525|5050|{_FAMILY}(?:m|comb|30)",
    DoseKind.INTERMEDIATE: f"intermedi|protaphan|{_FAMILY}(?:n|i$|basal)",
    DoseKind.LONG_ACTING: "long|lang|lent|larg|slow|basal|basinsul",
    DoseKind.BOLUS: f"rapid|fast|short|schnell|kurz|snel|snabb|szybk|bolus|{_FAMILY}[rs]$",
}
_NAMES = {
    kind: re.compile("|".join((stems, *BRANDS[kind])).lower()) for kind, stems in _STEMS.items()
}
_KIND_OF_BRAND = {brand.lower(): kind for kind, brands in BRANDS.items() for brand in brands}


def kind_named(name: str) -> DoseKind:
    """For the name of an insulin, and not for free text, in which "long" may be a walk."""
    said = word(name)
    return next((kind for kind, names in _NAMES.items() if names.search(said)), DoseKind.UNKNOWN)


def kinds_mentioned(text: str) -> set[DoseKind]:
    """Those of the brands in free text."""
    return {_KIND_OF_BRAND[w] for w in re.findall("[a-z]+", text.lower()) if w in _KIND_OF_BRAND}
