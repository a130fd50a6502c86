"""How close a draft's carbs come to the truth, with no LLM.

python benchmarks/meal_carbs.py --food-table FNDDS.zip --nutribench FOLDER --logs T1D_UOM_FOLDER
"""

import argparse
import csv
import gzip
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple
from zoneinfo import ZoneInfo

from glycast.domain.draft import Draft, DraftMeal, Habits, PastMeal
from glycast.nlp.drafting import draft_log
from glycast.nlp.foods.loading import load_food_table
from glycast.nlp.foods.locale import Locale
from glycast.nlp.foods.table import FoodTable
from glycast.nlp.meal.memory import MEALS_REMEMBERED

CLOSE_G = 7.5
BRITAIN = ZoneInfo("Europe/London")
# Late enough for breakfast, lunch and "tonight" to be past.
EVENING = 1_767_304_800


class Outcome(NamedTuple):
    text: str
    true_g: float
    draft: Draft

    @property
    def error_g(self) -> float:
        """A draft with no carbs counts as 0 g."""
        return abs(((self.draft.meal and self.draft.meal.carbs_g) or 0) - self.true_g)


def rows(path: Path) -> list[dict[str, str]]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def is_held_out(meal: dict[str, str]) -> bool:
    """By the meal's labels, so that its metric and household wordings fall on the same side."""
    return zlib.crc32(f"{float(meal['carbs_g']):.2f} {float(meal['kcal']):.0f}".encode()) % 2 == 1


def nutribench(path: Path, table: FoodTable, held_out: bool) -> Iterator[Outcome]:
    for meal in rows(path):
        if is_held_out(meal) == held_out:
            text, zone = meal["text"], ZoneInfo("UTC")
            draft = draft_log(text, said_at=EVENING, zone=zone, table=table, habits=Habits())
            yield Outcome(text, float(meal["carbs_g"]), draft)


def replayed(path: Path, table: FoodTable) -> Iterator[Outcome]:
    """One person's logs in order, each confirmed with its logged carbs before the next."""
    past: tuple[PastMeal, ...] = ()
    for log in sorted(rows(path), key=lambda log: log["time"]):
        text = log["description"].strip()
        if not log["carbs_g"] or spelling(text) in ("", "notreported"):
            continue
        said_at = int(datetime.fromisoformat(log["time"]).replace(tzinfo=BRITAIN).timestamp())
        draft = draft_log(
            text,
            said_at=said_at,
            zone=BRITAIN,
            table=table,
            habits=Habits(past),
            locale=Locale("en", "GB"),
        )
        yield Outcome(text, float(log["carbs_g"]), draft)
        meal = replace(draft.meal or DraftMeal(said_at), stated_carbs_g=float(log["carbs_g"]))
        past = (*past, PastMeal(draft.food_words, meal))[-MEALS_REMEMBERED:]


def spelling(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))


def report(label: str, errors_g: list[float]) -> None:
    close = fmean(error <= CLOSE_G for error in errors_g)
    print(f"{label:46}{len(errors_g):6}{close:8.1%}{fmean(errors_g):7.1f} g")


def report_nutribench(folder: Path, table: FoodTable, held_out: bool) -> None:
    groups: dict[str, list[Outcome]] = defaultdict(list)
    for path in sorted(folder.glob("nutribench_*.csv.gz")):
        outcomes = list(nutribench(path, table, held_out))
        report(path.name, [outcome.error_g for outcome in outcomes])
        groups["NutriBench, all"] += outcomes
        groups["NutriBench, household" if "natural" in path.name else "NutriBench, grams"] += (
            outcomes
        )
    for label, outcomes in groups.items():
        report(label, [outcome.error_g for outcome in outcomes])
    drafts = [outcome.draft for outcome in groups["NutriBench, all"]]
    with_dose = sum(bool(draft.doses) for draft in drafts)
    meals = [(o.true_g, o.draft.meal) for o in groups["NutriBench, all"]]
    ranges = [(true_g, m.carbs_range_g) for true_g, m in meals if m and m.carbs_range_g]
    print(f"in the draft's range: {fmean(low <= g <= high for g, (low, high) in ranges):.1%}")
    print(
        f"with a dose: {with_dose}; with a question: {fmean(bool(d.questions) for d in drafts):.1%}"
    )


def report_logs(folder: Path, table: FoodTable, held_out: bool) -> None:
    firsts, repeats, own_guess = [], [], []
    for path in sorted(folder.glob("*/meals.csv.gz"))[held_out::2]:
        seen, carbs = set(), []
        for outcome in replayed(path, table):
            is_first = spelling(outcome.text) not in seen
            (firsts if is_first else repeats).append(outcome)
            if is_first:
                own_guess.append(abs(median(carbs or [40]) - outcome.true_g))
                carbs.append(outcome.true_g)
            seen.add(spelling(outcome.text))
    report("real logs, all", [outcome.error_g for outcome in firsts + repeats])
    report("real logs, repeated", [outcome.error_g for outcome in repeats])
    report("real logs, first time", [outcome.error_g for outcome in firsts])
    constant_g = median(outcome.true_g for outcome in firsts)
    report(f"  always {constant_g:g} g, their median", [abs(constant_g - o.true_g) for o in firsts])
    report("  the person's own median so far", own_guess)
    answered = [o for o in firsts if o.draft.meal and not o.draft.questions]
    report("real logs, first time, with no question", [outcome.error_g for outcome in answered])
    report(f"  always {constant_g:g} g", [abs(constant_g - o.true_g) for o in answered])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--food-table", type=Path, required=True)
    parser.add_argument("--nutribench", type=Path)
    parser.add_argument("--logs", type=Path)
    parser.add_argument("--tuning", action="store_true", help="the half that rules were tuned on")
    arguments = parser.parse_args()
    table = load_food_table(arguments.food_table, Path())
    print(f"{'':46}{'meals':>6}{'≤7.5 g':>8}{'error':>9}")
    if arguments.nutribench:
        report_nutribench(arguments.nutribench, table, not arguments.tuning)
    if arguments.logs:
        report_logs(arguments.logs, table, not arguments.tuning)


if __name__ == "__main__":
    main()
