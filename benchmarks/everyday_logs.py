"""How often a draft is right, asks, or is wrong without asking, on logs with a range of carbs.

python benchmarks/everyday_logs.py --food-table FNDDS.zip LOGS.csv [--errors]

The file has the columns group, country, language, text, carbs_min, carbs_max and doses. The last
holds the units taken, parted by ";".
"""

import argparse
import csv
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from pathlib import Path
from statistics import fmean, quantiles
from time import process_time
from typing import NamedTuple
from zoneinfo import ZoneInfo

from glycast.domain.draft import Draft, Habits, Topic
from glycast.domain.entries import DoseKind
from glycast.nlp.drafting import draft_log
from glycast.nlp.foods.loading import load_food_table
from glycast.nlp.foods.locale import Locale
from glycast.nlp.foods.table import FoodTable

RIGHT_G, FAR_G = 3, 10
ZONE = ZoneInfo("UTC")
# Late enough for breakfast, lunch and "tonight" to be past.
EVENING = int(datetime(2026, 3, 4, 22, tzinfo=ZONE).timestamp())
_DAILY = (DoseKind.LONG_ACTING, DoseKind.INTERMEDIATE, DoseKind.PREMIXED)


class Outcome(NamedTuple):
    log: dict[str, str]
    draft: Draft
    seconds: float

    @property
    def truth_g(self) -> tuple[float, float]:
        return float(self.log["carbs_min"]), float(self.log["carbs_max"])

    @property
    def carbs_g(self) -> float:
        """A draft with no carbs counts as 0 g."""
        return (self.draft.meal and self.draft.meal.carbs_g) or 0

    @property
    def out_g(self) -> float:
        return max(self.truth_g[0] - self.carbs_g, self.carbs_g - self.truth_g[1], 0)

    def asks(self, topic: Topic) -> bool:
        return any(question.about is topic for question in self.draft.questions)

    @property
    def is_right(self) -> bool:
        return self.out_g <= RIGHT_G and not self.asks(Topic.FOOD)

    @property
    def is_far_unasked(self) -> bool:
        return self.out_g > FAR_G and not self.asks(Topic.FOOD)

    def has_dose_wrong(self, counts_daily: bool) -> bool:
        """Wrong, missed or made up, with no question."""
        taken = sorted(float(units) for units in self.log["doses"].split(";") if units.strip())
        doses = (dose for dose in self.draft.doses if counts_daily or dose.kind not in _DAILY)
        return sorted(dose.units or 0 for dose in doses) != taken and not self.asks(Topic.DOSE)

    @property
    def holds_truth(self) -> bool | None:
        """Whether the draft's range holds the middle of the label's. None if it is one figure."""
        low_g, high_g = (self.draft.meal and self.draft.meal.carbs_range_g) or (0, 0)
        return low_g <= fmean(self.truth_g) <= high_g if low_g < high_g else None


def outcomes(path: Path, table: FoodTable) -> Iterable[Outcome]:
    for log in csv.DictReader(path.read_text(encoding="utf-8").splitlines(keepends=True)):
        locale, started = Locale(log["language"], log["country"]), process_time()
        draft = draft_log(
            log["text"], said_at=EVENING, zone=ZONE, table=table, habits=Habits(), locale=locale
        )
        yield Outcome(log, draft, process_time() - started)


def summary(label: str, found: Sequence[Outcome], counts_daily: bool) -> str:
    ranged = [outcome.holds_truth for outcome in found if outcome.holds_truth is not None]
    shares = (
        fmean(outcome.is_right for outcome in found),
        fmean(outcome.asks(Topic.FOOD) for outcome in found),
        fmean(outcome.is_far_unasked for outcome in found),
    )
    counts = (
        sum(not (outcome.is_right or outcome.asks(Topic.FOOD)) for outcome in found),
        sum(outcome.has_dose_wrong(counts_daily) for outcome in found),
        sum(outcome.asks(Topic.DOSE) for outcome in found),
    )
    held = f"{sum(ranged)}/{len(ranged)}"
    cells = [len(found), *(f"{share:.1%}" for share in shares), *counts, held]
    return f"{label:14}" + "".join(f"{cell:>11}" for cell in cells)


def explanation(outcome: Outcome) -> str:
    log, draft = outcome.log, outcome.draft
    verdict = "FAR" if outcome.is_far_unasked else "asks" if draft.questions else "out"
    lines = [f"{verdict} {log['country']} {log['text']} => {outcome.carbs_g:g} {outcome.truth_g}"]
    items = draft.meal.items if draft.meal else ()
    lines.append("; ".join(f"{i.said}={i.food} {i.grams or 0:.0f}g {i.carbs_g}" for i in items))
    lines += (question.text for question in draft.questions)
    return "\n    ".join(filter(None, lines))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logs", type=Path, nargs="+")
    parser.add_argument("--food-table", type=Path, required=True)
    parser.add_argument("--errors", action="store_true", help="print them: this makes a tuning set")
    parser.add_argument("--boluses", action="store_true", help="`doses` omits daily insulins")
    arguments = parser.parse_args()
    table = load_food_table(arguments.food_table, Path())
    found = [outcome for path in arguments.logs for outcome in outcomes(path, table)]
    counts_daily = not arguments.boluses
    groups = defaultdict(list)
    for outcome in found:
        language = outcome.log["language"]
        labels = ["all", language, *["not English"] * (language != "en")]
        for label in labels + ["labels"] * outcome.log["group"].startswith("label"):
            groups[label].append(outcome)
        is_dose_astray = outcome.asks(Topic.DOSE) or outcome.has_dose_wrong(counts_daily)
        if arguments.errors and (is_dose_astray or not outcome.is_right):
            print("DOSE " * outcome.has_dose_wrong(counts_daily) + explanation(outcome))
    columns = (
        "logs",
        "right",
        "asks",
        ">10 g out",
        ">3 g out",
        "dose wrong",
        "dose asks",
        "in range",
    )
    print(" " * 14 + "".join(f"{column:>11}" for column in columns))
    for label in sorted(groups):
        print(summary(label, groups[label], counts_daily))
    percentiles = quantiles((1000 * outcome.seconds for outcome in found), n=100)
    print(f"CPU a draft: median {percentiles[49]:.0f} ms, 95th percentile {percentiles[94]:.0f} ms")


if __name__ == "__main__":
    main()
