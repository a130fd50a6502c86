"""Scoring an LLM on logs whose carbs are known, with and without it."""

import csv
import time
from collections.abc import Iterator, Sequence
from importlib.resources import files
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple
from zoneinfo import ZoneInfo

from glycast.domain.draft import Draft, Habits, Topic
from glycast.domain.errors import InvalidInputError
from glycast.nlp.drafting import draft_log
from glycast.nlp.foods.locale import Locale
from glycast.nlp.foods.table import FoodTable
from glycast.nlp.llm.answers import Reading, reading_of
from glycast.nlp.llm.client import Llm, LlmError, ask
from glycast.nlp.llm.merging import with_reading
from glycast.nlp.llm.refining import prompt_for

_RIGHT_G, _FAR_G = 3, 10
# Late in the day, so that breakfast, lunch and "tonight" are past.
_EVENING = 1_772_661_600
_COLUMNS = "country, language, text, carbs_min and carbs_max"


class KnownLog(NamedTuple):
    text: str
    locale: Locale
    low_g: float
    high_g: float

    def miss_g(self, carbs_g: float | None) -> float:
        return max(self.low_g - (carbs_g or 0), (carbs_g or 0) - self.high_g, 0)


class Trial(NamedTuple):
    log: KnownLog
    without: Draft
    with_llm: Draft
    reading: Reading | None = None
    # Neither is set if the LLM was not asked about this log.
    seconds: float | None = None
    failure: str | None = None


def known_logs(path: Path | None) -> list[KnownLog]:
    """With no path, the model-written and model-labelled logs that ship with Glycast."""
    source = path or files("glycast.nlp.llm") / "known_logs.csv"
    try:
        rows = csv.DictReader(source.read_text(encoding="utf-8-sig").splitlines(keepends=True))
        logs = [
            KnownLog(
                row["text"],
                Locale(row["language"].lower(), row["country"].upper()),
                float(row["carbs_min"]),
                float(row["carbs_max"]),
            )
            for row in rows
        ]
    except (KeyError, ValueError, TypeError, AttributeError, csv.Error):
        logs = []
    if not logs:
        raise InvalidInputError(f"{source} must be a UTF-8 CSV file whose rows have {_COLUMNS}.")
    return logs


def trial(log: KnownLog, llm: Llm, table: FoodTable) -> Trial:
    zone = ZoneInfo("UTC")
    made = draft_log(
        log.text, said_at=_EVENING, zone=zone, table=table, habits=Habits(), locale=log.locale
    )
    prompt = prompt_for(log.text, None, made, table, log.locale)
    if prompt is None:
        return Trial(log, made, made)
    started = time.monotonic()
    try:
        reply = ask(llm, prompt)
    except LlmError as error:
        return Trial(log, made, made, None, time.monotonic() - started, str(error))
    seconds, locale = time.monotonic() - started, log.locale._replace(language=made.language)
    reading = reading_of(reply.content, prompt.text, False, table, locale)
    refined = with_reading(made, reading, _EVENING) if reading else made
    return Trial(log, made, refined, reading, seconds)


class Score(NamedTuple):
    """Counts of logs."""

    right: int
    asked: int
    far_out_unasked: int
    # Within range whether asked about or not, which is where an LLM's guesses show.
    close: int

    @classmethod
    def of(cls, drafts: Sequence[tuple[KnownLog, Draft]]) -> "Score":
        misses_g = [log.miss_g(draft.meal.carbs_g if draft.meal else None) for log, draft in drafts]
        asks = [any(q.about is Topic.FOOD for q in draft.questions) for _, draft in drafts]
        unasked = [miss_g for miss_g, is_asked in zip(misses_g, asks, strict=True) if not is_asked]
        return cls(
            sum(miss_g <= _RIGHT_G for miss_g in unasked),
            sum(asks),
            sum(miss_g > _FAR_G for miss_g in unasked),
            sum(miss_g <= _RIGHT_G for miss_g in misses_g),
        )


def report(trials: Sequence[Trial]) -> Iterator[str]:
    without = Score.of([(each.log, each.without) for each in trials])
    with_llm = Score.of([(each.log, each.with_llm) for each in trials])
    labels = (
        "right, with no question",
        "asked about",
        f"over {_FAR_G} g out, with no question",
        "right, asked about or not",
    )
    yield f"{f'Of {len(trials)} logs':34}{'without':>9}{'with it':>9}"
    for label, before, after in zip(labels, without, with_llm, strict=True):
        yield f"{label:34}{before:9}{after:9}"
    seconds = [each.seconds for each in trials if each.seconds is not None]
    failures = [each.failure for each in trials if each.failure]
    used = [
        each.log.miss_g(sum(item.carbs_g or 0 for item in each.reading.items)) <= _RIGHT_G
        for each in trials
        if each.reading
    ]
    yield f"It was asked about {len(seconds)} logs, and {len(used)} of its answers could be used."
    if used:
        yield f"Its own reading was right in {fmean(used):.0%} of those."
    if seconds:
        yield f"An answer took {median(seconds):.1f} s at the median."
    if failures:
        yield f"{len(failures)} requests failed. The first: {failures[0]}."
    gains = without.far_out_unasked - with_llm.far_out_unasked + with_llm.close - without.close
    yield f"It caught or mended {max(gains, 0)} drafts, and asked needlessly about " + (
        f"{without.right - with_llm.right}."
    )
