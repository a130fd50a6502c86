"""Where a patient lives and what they speak, as far as foods depend on it."""

from typing import NamedTuple

# Their labels give total carbohydrate. Other countries' labels leave the fibre out.
_LABELS_WITH_FIBRE = frozenset(["US", "CA", "PR", "GU", "VI", "JP", "KR", "TW", "PH"])


class Locale(NamedTuple):
    language: str = "en"
    # With none, USDA's conventions and portions hold.
    country: str | None = None

    @property
    def counts_fibre(self) -> bool:
        return self.country is None or self.country in _LABELS_WITH_FIBRE
