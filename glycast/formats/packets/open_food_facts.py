"""Looking a barcode up in Open Food Facts, and reading what it has on the product."""

import logging
import math
import re
from importlib.metadata import version
from typing import Any

from glycast.domain.draft import Source
from glycast.domain.errors import TryAgainError
from glycast.domain.packets import Nutrition, Packet
from glycast.formats.packets import sums

Product = dict[str, Any]

CREDIT = "Open Food Facts (openfoodfacts.org, Open Database License)"
# The same for every patient, so that a request tells nothing but the barcode.
_FIELDS = [
    *(f"product_name{suffix}" for suffix in ("", "_en", "_de", "_es", "_fr", "_ro")),
    *("brands", "quantity", "product_quantity", "serving_size", "serving_quantity"),
    *("nutriments", "countries_tags"),
]
_NUTRIENTS = ("carbohydrates", "fat", "proteins", "energy-kcal", "sugars", "fiber", "polyols")
_TIMEOUT_SECONDS = 6
_LONGEST_NAME = 100
_LIQUID = re.compile(r"\d\s*(ml|cl|l|fl\.? ?oz)\b", re.IGNORECASE)
_COUNTING_FIBRE = ("en:united-states", "en:canada")
_LARGEST_SIZE_G = 5000

# The SDK logs each address, and with it what a patient is eating.
logging.getLogger("openfoodfacts").setLevel(logging.WARNING)


def fetch(address: str, barcode: str) -> Product | None:
    """None if it has no such product. Raises TryAgainError if it does not answer."""
    import requests
    from openfoodfacts import API

    api = API(user_agent=f"Glycast/{version('glycast')}", timeout=_TIMEOUT_SECONDS)
    api.product.base_url = address.rstrip("/")
    try:
        product = api.product.get(barcode, fields=_FIELDS)
    except (requests.RequestException, KeyError, TypeError):
        raise TryAgainError("Open Food Facts did not answer.") from None
    return {name: product.get(name) for name in _FIELDS} if isinstance(product, dict) else None


def name_of(product: Product, language: str) -> str | None:
    names = (product.get(field) for field in (f"product_name_{language}", "product_name"))
    name = next((name for name in names if isinstance(name, str) and name.strip()), "")
    brand = str(product.get("brands") or "").partition(",")[0].strip()
    is_branded = brand.casefold() in name.casefold()
    words = " ".join((name if is_branded else f"{brand} {name}").split())
    return "".join(filter(str.isprintable, words))[:_LONGEST_NAME] or None


def packet_of(product: Product) -> Packet | None:
    """None if nobody has entered its carbs."""
    per_100, per_serving = (_nutrition(product, basis) for basis in ("100g", "serving"))
    serving_size = _size(product.get("serving_quantity"))
    if per_100 and serving_size:
        per_serving = per_100.scaled(serving_size / 100)
    if not (per_100 or per_serving):
        return None
    sizes = f"{product.get('quantity')} {product.get('serving_size')}"
    counts_fibre = any(tag in str(product.get("countries_tags")) for tag in _COUNTING_FIBRE)
    unit = "ml" if _LIQUID.search(sizes) else "g"
    return Packet(
        *(Source.OPEN_FOOD_FACTS, per_100, per_serving, serving_size),
        pack_size=_size(product.get("product_quantity")),
        unit=unit,
        adds_up=_adds_up(per_100, per_serving, serving_size, counts_fibre),
    )


def _adds_up(
    per_100: Nutrition | None, per_serving: Nutrition | None, size: float | None, is_american: bool
) -> bool:
    """Volunteers type the figures in, and slips of a digit or a column are common."""
    if per_100 and not sums.is_possible(per_100, 100):
        return False
    # An American label's figures were rounded for a serving, and scaled up from there.
    is_by_serving = per_serving and (is_american or not per_100)
    nutrition, weight_g = (per_serving, size) if is_by_serving else (per_100, 100)
    if not nutrition or (weight_g or 100) < 5:
        return False
    return bool(sums.energy_agrees(nutrition, weight_g, is_american))


def _nutrition(product: Product, basis: str) -> Nutrition | None:
    listed = product.get("nutriments")
    listed = listed if isinstance(listed, dict) else {}
    carbs_g, fat_g, protein_g, kcal, *parts = (
        _number(listed.get(f"{n}_{basis}")) for n in _NUTRIENTS
    )
    if kcal is None and (kj := _number(listed.get(f"energy_{basis}"))) is not None:
        kcal = round(kj / sums.KJ_PER_KCAL, 1)
    if carbs_g is None or carbs_g > (100 if basis == "100g" else 1000):
        return None
    return Nutrition(carbs_g, fat_g, protein_g, kcal, *parts)


def _size(value: object) -> float | None:
    size = _number(value)
    return size if size and size <= _LARGEST_SIZE_G else None


def _number(value: Any) -> float | None:
    """Older products have their numbers as text."""
    try:
        number = float(value)
    except (TypeError, ValueError):
        return None
    return round(number, 2) if math.isfinite(number) and number >= 0 else None
