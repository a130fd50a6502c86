"""What each part of the forecaster is worth, cross-validated by person.

    python -m benchmarks.forecast_ablation RECORDS [--steps N] [--cache FOLDER] [VARIANT ...]

Only the people that the general model may train on take part. Each third of them is scored with a
network trained on the other two, before and after fine-tuning, and without the gate.
"""

import argparse
import copy
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from scipy.signal import lfilter
from scipy.special import expit

from benchmarks import virtual_patients
from glycast.domain.record import Person
from glycast.domain.time import DAY, HOUR, MINUTE
from glycast.formats.record_folder import read_people
from glycast.models.forecast import fine_tuning, general, scores
from glycast.models.forecast.evaluation.backtest import split_time
from glycast.models.forecast.examples import join, to_examples
from glycast.models.forecast.inputs import build_inputs, totals_between
from glycast.models.forecast.lows import Tally, Watch
from glycast.models.forecast.monotone import BLIND
from glycast.models.forecast.network import Network, Shape
from glycast.models.forecast.personal import TRAINING_DAYS
from glycast.models.forecast.physiology import model
from glycast.models.forecast.physiology.therapy import estimate_therapy
from glycast.models.forecast.usual_day import UsualDays
from glycast.models.forecast.windows import between, cut_windows, forecast_origins
from glycast.models.training import repeatable

FOLDS = 3


def totals(amounts, times, ages_minutes, scale):
    edges = times[:, None] - np.array(ages_minutes) * MINUTE
    return np.log1p(totals_between(sorted(amounts), edges) / scale)


def means(values, times, ages_minutes):
    edges = times[:, None] - np.array(ages_minutes) * MINUTE
    counts = totals_between([(time, 1) for time, _ in values], edges)
    return totals_between(values, edges) / np.maximum(counts, 1)


def fat_and_protein(record, times):
    fat = [(meal.time, meal.fat_g or 0) for meal in record.meals]
    protein = [(meal.time, meal.protein_g or 0) for meal in record.meals]
    return np.hstack([totals(x, times, (360, 180, 120, 60, 30, 0), 15) for x in (fat, protein)])


def steps_and_heart_rate(record, times):
    # An epoch is known only once it has ended.
    steps = [(e.time + e.seconds, e.steps) for e in record.activity if e.steps]
    pulse = [(e.time + e.seconds, e.heart_rate / 15 - 5) for e in record.activity if e.heart_rate]
    ages = (360, 120, 60, 30, 15, 0)
    return np.hstack([totals(steps, times, ages, 500), means(pulse, times, ages[1:])])


def sleep(record, times):
    starts, ends = np.array([(0, 0), *((period.time, period.end) for period in record.sleep)]).T
    awake_for = times - ends[np.searchsorted(starts, times, side="right") - 1]
    return np.column_stack([awake_for < 0, (awake_for >= 0) & (awake_for < 2 * HOUR)])


def whole_day(record, times):
    levels = 2.5 * np.log(record.reading_mg_dl / 140)
    readings = list(zip(record.reading_times.tolist(), levels.tolist(), strict=True))
    return means(readings, times, (1440, 1410, 1380, 1320, 1080, 720, 540, 360))


def physiology(record, times):
    """What the person's own therapy makes of their treatments, at 30, 60 and 120 minutes."""
    person = model.constants_of(estimate_therapy(record, split_time(record)))
    inputs = build_inputs(record, np.searchsorted(record.reading_times, times))
    given, clock = model.treatments_at(person, inputs)
    fall, rise = (x[:, [1, 3, 7]] for x in model.effects(model.NUMPY, person, given, clock))
    eventual = model.eventual_mg_dl(model.NUMPY, person, given, inputs["glucose"])[:, :1]
    beyond_latest = (eventual - inputs["glucose"][:, -1:]) / 3
    return 2 * np.tanh(np.hstack([fall, rise, rise - fall, beyond_latest]) / 80)


def simulated_people(cache):
    """Ordinary days, and the hours after each accident."""
    for name in virtual_patients.TUNING:
        life = virtual_patients.cached(name, cache)
        stretches = [(life.record, None), *((x.record, x.time) for x in life.accidents)]
        yield Person("simulated", name, "T1D", 5, life.record), stretches


def without(*names):
    return lambda inputs: inputs | {name: np.zeros_like(inputs[name]) for name in names}


def two_hours_only(inputs):
    cut = {name: x.copy() for name, x in inputs.items()}
    cut["glucose"][:, :-24] = cut["glucose"][:, -24:-23]
    for name in ("measured", "carbs", "bolus", "basal"):
        cut[name][:, :-24] = 0
    return cut


def filtered(inputs):
    glucose = inputs["glucose"].copy()
    smooth = lfilter([0.6], [1, -0.4], glucose - glucose[:, :1]) + glucose[:, :1]
    # The newest reading stays, since changes are counted from it.
    glucose[:, :-1] = smooth[:, :-1]
    return inputs | {"glucose": glucose}


@dataclass(frozen=True)
class Variant:
    inputs: Callable = dict
    context: Callable | None = None
    background: Callable | None = None
    blanked: str | None = None
    monotone: bool = True
    kept_share: Callable = fine_tuning.kept_share
    teachers: int = 0
    # Simulated people are learnt from "first", or "mixed" in with the real ones.
    simulated: str | None = None


VARIANTS = {
    "as-shipped": Variant(),
    "whole-change-kept": Variant(kept_share=lambda _: 1),
    "no-usual-day": Variant(blanked="usual"),
    "no-carbs-or-insulin": Variant(inputs=without("carbs", "bolus", "basal")),
    "no-lstm": Variant(blanked="steps"),
    "not-monotone": Variant(monotone=False),
    "two-hours": Variant(inputs=two_hours_only),
    "whole-day": Variant(background=whole_day),
    "fat-and-protein": Variant(context=fat_and_protein),
    "steps-and-heart-rate": Variant(context=steps_and_heart_rate),
    "sleep": Variant(context=sleep),
    "noise-filter": Variant(inputs=filtered),
    "distilled": Variant(teachers=3),
    "physiology": Variant(context=physiology),
    "simulated-first": Variant(simulated="first"),
    "simulated-mixed": Variant(simulated="mixed"),
}


def examples_of(variant, record, origins, usual_days):
    windows = cut_windows(record, origins)
    examples = to_examples(replace(windows, inputs=variant.inputs(windows.inputs)), usual_days)
    features = examples.features._asdict()
    for name in ("context", "background"):
        if extra := getattr(variant, name):
            columns = torch.tensor(extra(record, windows.times), dtype=torch.float32)
            features[name] = torch.cat([features[name], columns], 1)
    if variant.blanked:
        features[variant.blanked].zero_()
    return examples._replace(features=examples.features._replace(**features)), windows


def simulated_examples(variant, cache):
    people, parts = [], []
    for person, stretches in simulated_people(cache):
        usual_days = UsualDays(person.record)
        people.append(person)
        cut = [examples_of(variant, r, forecast_origins(r, t), usual_days)[0] for r, t in stretches]
        parts.append(join(cut))
    return people, parts


def pretrained(variant, people, parts, steps, cache=None):
    seen, signs = parts[0].features, Shape().context_signs
    signs += (BLIND,) * (seen.context.shape[1] - len(signs))
    network = Network(Shape(context_signs=signs, background_width=seen.background.shape[1]))
    if not variant.monotone:
        for bounds in network.bounds.values():
            bounds.lowest.fill_(-torch.inf), bounds.highest.fill_(torch.inf)
    if variant.teachers:
        plain = replace(variant, teachers=0)
        teachers = [pretrained(plain, people, parts, steps) for _ in range(variant.teachers)]
        parts = [taught(part, teachers) for part in parts]
    schedule = replace(general.SCHEDULE, steps=steps)
    if variant.simulated == "first":
        general.pretrain(network, *simulated_examples(variant, cache), schedule)
    if variant.simulated == "mixed":
        others, their_parts = simulated_examples(variant, cache)
        people, parts = people + others, parts + their_parts
    general.pretrain(network, people, parts, schedule)
    return network


@torch.no_grad()
def taught(examples, teachers):
    """Targets halfway to the teachers' mean. That narrows the band, so only the errors count."""
    seen = examples.features
    mean = torch.stack([t.changes(seen, t.remember(seen))[:, 0] for t in teachers]).mean(0)
    return examples._replace(change=examples.change.lerp(mean, 0.5))


def tested(variant, network, record):
    split = split_time(record)
    past = between(record, split - TRAINING_DAYS * DAY, split)
    past, usual_days = replace(past, activity=record.activity, sleep=record.sleep), UsualDays(past)
    personal = copy.deepcopy(network)
    examples, windows = examples_of(variant, past, fine_tuning.training_origins(past), usual_days)
    fine_tuning.fine_tune(personal, examples, windows.times, variant.kept_share(past))
    origins = forecast_origins(record, split)
    examples, windows = examples_of(variant, record, origins, usual_days)
    known = examples.features
    with torch.no_grad():
        as_stranger = network.learnt(known._replace(usual=known.usual * 0))
        outputs = [as_stranger, personal.learnt(known)]
    return windows, Watch(record, origins), [{k: x.numpy() for k, x in o.items()} for o in outputs]


def gains(results, kind):
    def mean_rmse(minutes, values):
        return np.mean([scores.rmse(minutes, values(w, outputs), w) for w, _, outputs in results])

    def unchanged(windows, _):
        return windows.inputs["glucose"][:, -1:].repeat(windows.future.shape[1], axis=1)

    ratios = (
        mean_rmse(m, lambda _, outputs: outputs[kind]["value"]) / mean_rmse(m, unchanged)
        for m in (30, 60, 120)
    )
    return " / ".join(f"{100 * (1 - ratio):.1f}" for ratio in ratios)


def at_one_false_alarm(results, kind):
    """The share of lows warned, and the threshold that does it."""
    thresholds = np.linspace(0.9, 0.1, 41)
    alarms = [(watch, expit(outputs[kind]["low_logit"][:, 0])) for _, watch, outputs in results]
    tallies = [sum((watch.tally(x >= t) for watch, x in alarms), Tally()) for t in thresholds]
    rates = np.maximum.accumulate([tally.false_alarms_a_day for tally in tallies])
    warned = np.interp(1, rates, [tally.warned_share for tally in tallies])
    return f"{warned:.0%} at {np.interp(1, rates, thresholds):.2f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("records", type=Path)
    parser.add_argument("variants", nargs="*", default=list(VARIANTS))
    parser.add_argument("--steps", type=int, default=800)
    parser.add_argument("--cache", type=Path, default=Path("virtual-patients"))
    arguments = parser.parse_intermixed_args()
    people = general.training_people(read_people(arguments.records))
    print("| variant | general | personal | lows, general | lows, personal |")
    networks = {}
    for name in arguments.variants:
        variant, results = VARIANTS[name], []
        parts = [
            examples_of(variant, record, forecast_origins(record), UsualDays(record))[0]
            for record in (person.record for person in people)
        ]
        for fold in range(FOLDS):
            others = [i for i in range(len(people)) if i % FOLDS != fold]
            key = replace(variant, kept_share=None), fold
            with repeatable(fold):
                if key not in networks:
                    learnt_from = [people[i] for i in others], [parts[i] for i in others]
                    networks[key] = pretrained(
                        variant, *learnt_from, arguments.steps, arguments.cache
                    )
                results += [
                    tested(variant, networks[key], person.record)
                    for person in people[fold::FOLDS]
                    if (person.diabetes_type, person.cadence_minutes) == ("T1D", 5)
                ]
        cells = [cell(results, kind) for cell in (gains, at_one_false_alarm) for kind in (0, 1)]
        print("|", " | ".join([name, *cells]), "|", flush=True)


if __name__ == "__main__":
    main()
