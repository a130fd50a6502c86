"""The food tables of Britain (CoFID), Germany (BLS), France (Ciqual) and Canada (CNF)."""

import csv
import gzip
import json
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree
from zipfile import ZipFile

from glycast.nlp.foods.locale import Locale

# CoFID counts carbohydrate as the simple sugars that it yields, which weigh more than it does.
_STARCH_AS_SUGAR = 1.1
_SUGARS_AS_SIMPLE = 1.03
_CIQUAL_NAME, _CIQUAL_CARBS = "H", "Q"


class Analysis(NamedTuple):
    table: str
    locale: Locale
    name: str
    # Per 100 g, as a label in that country would give them.
    carbs_g: float

    @property
    def is_held_out(self) -> bool:
        """By the first word, so that the variants of one food fall on the same side."""
        return zlib.crc32(self.name.split()[0].strip(",").lower().encode()) % 2 == 1

    @property
    def spoken(self) -> str:
        """English says "Rice, brown, boiled" the other way round."""
        segments = self.name.partition(" (")[0].split(", ")
        if self.locale.language != "en":
            return " ".join(segments)
        after = [s for s in segments[1:] if s.startswith(("with", "in ", "no ", "made", "weighed"))]
        return " ".join([*(s for s in reversed(segments) if s not in after), *after])


def is_close(carbs_g: float, true_g: float) -> bool:
    """Per 100 g. Two makers' versions of one food commonly lie this far apart."""
    return abs(carbs_g - true_g) <= max(3, 0.2 * true_g)


def analyses(folder: Path) -> list[Analysis]:
    return [*_cofid(folder), *_bls(folder), *_ciqual(folder), *_cnf(folder)]


def _rows(path: Path, encoding: str = "utf-8") -> Iterator[dict[str, str]]:
    with gzip.open(path, "rt", encoding=encoding) as file:
        yield from csv.DictReader(file)


def _number(text: str) -> float | None:
    if text in ("Tr", "traces") or text.startswith("<"):
        return 0
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return None


def _cofid(folder: Path) -> Iterator[Analysis]:
    for row in _rows(next((folder / "cofid").glob("*.csv.gz"))):
        if row["Food Name"] and (carbs_g := _number(row["Carbohydrate (g)"])) is not None:
            sugars_g = min(carbs_g, _number(row["Total sugars (g)"]) or 0)
            carbs_g = sugars_g / _SUGARS_AS_SIMPLE + (carbs_g - sugars_g) / _STARCH_AS_SUGAR
            yield Analysis("CoFID", Locale("en", "GB"), row["Food Name"], carbs_g)


def _bls(folder: Path) -> Iterator[Analysis]:
    for row in json.loads(gzip.decompress((folder / "bls" / "bls.json.gz").read_bytes())):
        per_100_g = row["pro100g"]
        # This extract gives an unknown figure as 0, which shows in energy that nothing explains.
        explained_kcal = 4 * per_100_g["protein"] + 9 * per_100_g["fett"]
        if per_100_g["kohlenhydrate"] or per_100_g["kalorien"] < explained_kcal + 15:
            yield Analysis("BLS", Locale("de", "DE"), row["name"], per_100_g["kohlenhydrate"])


def _ciqual(folder: Path) -> Iterator[Analysis]:
    with ZipFile(next((folder / "ciqual").glob("*.xlsx"))) as workbook:
        strings = ElementTree.fromstring(workbook.read("xl/sharedStrings.xml"))
        sheet = ElementTree.fromstring(workbook.read("xl/worksheets/sheet1.xml"))
    texts = ["".join(string.itertext()) for string in strings]
    for row in sheet.iterfind("{*}sheetData/{*}row"):
        cells = {
            cell.attrib["r"].rstrip("0123456789"): texts[int(value)]
            if "t" in cell.attrib
            else value
            for cell in row
            if (value := "".join(cell.itertext()))
        }
        if (carbs_g := _number(cells.get(_CIQUAL_CARBS, ""))) is not None:
            name = " ".join(cells[_CIQUAL_NAME].split())
            yield Analysis("Ciqual", Locale("fr", "FR"), name, carbs_g)


def _cnf(folder: Path) -> Iterator[Analysis]:
    amounts = _rows(folder / "cnf" / "NUTRIENT_AMOUNT.csv.gz")
    carbs = {r["FoodID"]: float(r["NutrientValue"]) for r in amounts if r["NutrientID"] == "205"}
    for row in _rows(folder / "cnf" / "FOOD_NAME.csv.gz", "latin-1"):
        if row["FoodID"] in carbs:
            yield Analysis("CNF", Locale("en", "CA"), row["FoodDescription"], carbs[row["FoodID"]])
