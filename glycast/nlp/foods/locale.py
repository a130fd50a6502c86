"""Where a patient lives and what they speak, as far as foods depend on it."""

from typing import NamedTuple

# In the order in which the data files list their names.
LANGUAGES = ("en", "de", "es", "fr", "ro")
# The others say what a food is before they say which kind: "soupe de poulet".
_HEAD_LAST = frozenset(["en", "de"])
# Their labels give total carbohydrate. Other countries' labels leave the fibre out.
_LABELS_WITH_FIBRE = frozenset(["US", "CA", "PR", "GU", "VI", "JP", "KR", "TW", "PH"])
# Where a country has no name or portion of its own, it takes that of the country it is like.
_ALIKE = {
    "GB": "IE AU ZA IN IM JE GG MT",
    "AU": "NZ",
    "IN": "PK BD LK NP",
    "US": "CA PR GU VI",
    "DE": "AT CH LI",
    "FR": "BE LU MC",
    "MX": "GT SV HN NI CR PA CO VE EC PE BO CL AR UY PY DO CU",
    "RO": "MD",
}
_LIKE = {country: model for model, countries in _ALIKE.items() for country in countries.split()}


class Locale(NamedTuple):
    language: str = "en"
    # With none, USDA's conventions and portions hold.
    country: str | None = None

    @property
    def counts_fibre(self) -> bool:
        return self.country is None or self.country in _LABELS_WITH_FIBRE

    @property
    def regions(self) -> tuple[str, ...]:
        """The countries whose names and portions apply, nearest first."""
        regions = [self.country or "US"]
        while regions[-1] in _LIKE:
            regions.append(_LIKE[regions[-1]])
        return tuple(regions)

    @property
    def is_american(self) -> bool:
        return self.regions[-1] == "US"

    @property
    def puts_head_last(self) -> bool:
        return self.language in _HEAD_LAST


USDA_LOCALE = Locale()
