"""How the book and the ranker agree with the national tables.

python -m benchmarks.foods.names FOLDER, which holds fndds.zip and the national tables.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple

from benchmarks.foods.national import Analysis, analyses, is_close
from glycast.nlp.foods.loading import load_food_table
from glycast.nlp.foods.names import Origin
from glycast.nlp.foods.table import FoodTable
from glycast.nlp.foods.vocabulary import Sense, vocabulary

_SURE = 0.6


class Comparison(NamedTuple):
    table: str
    food: str
    book_g: float
    # The median of that table's analyses of the food.
    analysed_g: float


def book_comparisons(table: FoodTable, rows: Iterable[Analysis]) -> Iterator[Comparison]:
    """Each food of the book that a table lists under one of the book's own names."""
    found = defaultdict(list)
    for row in rows:
        words, lexicon = vocabulary(row.locale.language), table.lexicon(row.locale.language)
        terms, is_joined = words.wording(row.spoken)
        # In these tables a raw grain is a dry one, and raw dough is not eaten.
        plain = tuple(t for t in terms if words.senses.get(t) is not Sense.USUAL or t == "raw")
        names = map(lexicon.name, lexicon.whole.get(plain, ()))
        if any(name.origin is Origin.BOOK and name.is_joined == is_joined for name in names):
            food = table.candidates(row.spoken, row.locale, limit=1)[0].food
            found[row.table, food.name, food.carbs_per_100_g(row.locale)].append(row.carbs_g)
    return (Comparison(*food, median(carbs)) for food, carbs in found.items())


def report_book(table: FoodTable, rows: list[Analysis], is_listed: bool) -> None:
    compared = list(book_comparisons(table, rows))
    print(f"{'the book':10}{'foods':>7}{'close':>8}{'median error':>14}")
    for name in dict.fromkeys(row.table for row in rows):
        own = [c for c in compared if c.table == name]
        close = fmean(is_close(c.book_g, c.analysed_g) for c in own)
        error_g = median(abs(c.book_g - c.analysed_g) for c in own)
        print(f"{name:10}{len(own):7}{close:8.1%}{error_g:12.1f} g")
    for c in compared if is_listed else ():
        if not is_close(c.book_g, c.analysed_g):
            print(f"{c.table} {c.food}: {c.book_g:.0f} g against {c.analysed_g:.0f} g")


def report_ranker(table: FoodTable, rows: list[Analysis]) -> None:
    """On the names that training never saw."""
    print(f"{'the ranker':10}{'names':>7}{'close':>8}{'sure':>8}{'of those, close':>17}")
    for name in dict.fromkeys(row.table for row in rows):
        close, sure = [], []
        for row in (row for row in rows if row.table == name and row.is_held_out):
            found = table.candidates(row.spoken, row.locale, limit=1)
            carbs_g = found[0].food.carbs_per_100_g(row.locale) if found else None
            close.append(carbs_g is not None and is_close(carbs_g, row.carbs_g))
            if found and found[0].confidence >= _SURE and not found[0].unmatched:
                sure.append(close[-1])
        shares = f"{fmean(close):8.1%}{len(sure) / len(close):8.1%}{fmean(sure):17.1%}"
        print(f"{name:10}{len(close):7}{shares}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--list", action="store_true", help="the book's foods that are not close")
    arguments = parser.parse_args()
    table = load_food_table(arguments.folder / "fndds.zip", Path())
    rows = analyses(arguments.folder)
    report_book(table, rows, arguments.list)
    report_ranker(table, rows)


if __name__ == "__main__":
    main()
