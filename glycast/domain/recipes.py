"""A patient's own recipe."""

from dataclasses import dataclass

from glycast.domain.draft import Item


@dataclass(frozen=True, slots=True)
class Recipe:
    ingredients: tuple[Item, ...]
    servings: float
    # The whole of it, if the patient weighed it once cooked.
    cooked_g: float | None = None
