"""Training the predicted-low warning on what it is judged by: lows warned, less false alarms.

A threshold on the chance of a low treats every reading alike. But an alarm snoozes, so staying on
costs less than coming on, and one timely warning is all that a low needs. The warning's layers
therefore learn on stretches of readings, from the expected count of each.
"""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from glycast.domain.glucose import LOW_MG_DL
from glycast.domain.record import Person, Record
from glycast.models.examples import Examples, join
from glycast.models.inputs import SLOT_SECONDS
from glycast.models.lows import LEAD_SECONDS, SNOOZE_SECONDS, Tally, Watch, seconds_to_event
from glycast.models.muon import Muon
from glycast.models.network import WARNING_LOGIT, Network, safety_net
from glycast.models.training import Progress, rise_and_fall
from glycast.models.windows import forecast_origins

# A little under one a day, to leave room for people unlike those it is set on.
_FALSE_ALARMS_A_DAY = 0.95
# Beside 1 for each low that is warned of in time.
_FALSE_ALARM_COST = 0.3
_LATE_READING_WORTH = 0.03

_SNOOZE_SLOTS = SNOOZE_SECONDS // SLOT_SECONDS
_TIMELY_SLOTS = (LEAD_SECONDS[1] - LEAD_SECONDS[0]) // SLOT_SECONDS + 1
_STRETCH_SLOTS = 42
_STRETCHES_A_STEP = 48
_NEAR_LOW_MG_DL = 90
_LEARNING_RATE = 4e-3


class Timing(IntEnum):
    """What a warning at a reading would be."""

    FALSE = 0
    IN_TIME = 1
    LAST_CHANCE = 2
    LATE = 3


def timings(record: Record) -> NDArray[np.int64]:
    wait = seconds_to_event(record)
    timely = (wait >= LEAD_SECONDS[0]) & (record.reading_mg_dl >= LOW_MG_DL)
    last = timely & ~np.roll(timely & (wait <= LEAD_SECONDS[1]), -1)
    cases = {Timing.FALSE: wait > LEAD_SECONDS[1], Timing.LAST_CHANCE: last, Timing.IN_TIME: timely}
    return np.select(list(cases.values()), list(cases), default=Timing.LATE)


def expected_counts(on: Tensor, timing: Tensor) -> tuple[Tensor, Tensor]:
    """Lows warned and false alarms, if each slot's warning is on with the chance given.

    A stretch's first half hour is not counted: it only sets the snooze going.
    """
    alarms: list[Tensor] = []
    for chance in on.unbind(1):
        alarms.append(chance * (1 - sum(alarms[1 - _SNOOZE_SLOTS :])))
    false_alarms = torch.stack(alarms, 1) * (timing == Timing.FALSE)
    timely = (timing == Timing.IN_TIME) | (timing == Timing.LAST_CHANCE)
    missed = torch.log1p(-0.9999 * on * timely).unfold(1, _TIMELY_SLOTS, 1).sum(2).exp()
    warned = (1 - missed) * (timing[:, _TIMELY_SLOTS - 1 :] == Timing.LAST_CHANCE)
    counted = slice(_SNOOZE_SLOTS - on.shape[1], None)
    return warned[:, counted].sum(), false_alarms[:, counted].sum()


def train_warning(
    network: Network,
    people: Sequence[Person],
    parts: Sequence[Examples],
    steps: int,
    progress: Progress = iter,
) -> None:
    """`parts` has an example for each of a person's forecast origins."""
    examples = join(parts)
    features = examples.features
    timing = torch.cat(
        [torch.tensor(timings(p.record)[forecast_origins(p.record)]) for p in people]
    )
    # A gap may hide a low, and would teach that patchy data needs no warning.
    judged = examples.low_known[:, 0] | (timing != Timing.FALSE)
    stretches, chances = _stretches(people, features.latest_mg_dl[:, 0], judged)
    batches = torch.multinomial(chances, steps * _STRETCHES_A_STEP, replacement=True).view(
        steps, -1
    )
    optimiser = Muon(network, ("warning.",), weight_decay=0.1)
    network.warning.train()
    for step in progress(range(steps)):
        rows = stretches[batches[step]]
        seen = features.take(rows[rows >= 0])
        with torch.no_grad():
            memory = network.remember(seen)
        logits = network.warning_logit(seen, memory)[:, 0]
        # The counts give no slope to layers that know nothing yet, so a classifier comes first.
        loss = 0.15 * _classifier_loss(logits, timing[rows[rows >= 0]])
        if step >= steps // 3:
            loss = loss + _net_cost(logits, rows >= 0, timing[rows])
        optimiser.step(loss, _LEARNING_RATE * rise_and_fall(step / steps))
        network.keep_monotone()
    _shift_to_false_alarms_allowed(network.eval(), people, parts)


def _stretches(people: Sequence[Person], mg_dl: Tensor, judged: Tensor) -> tuple[Tensor, Tensor]:
    """Rows of examples by slot, with -1 for an empty one; and how often to draw each stretch."""
    stretches, weights, first_row = [], [], 0
    for person in people:
        times = person.record.reading_times[forecast_origins(person.record)]
        intervals = np.diff(np.rint((times - times[0]) / SLOT_SECONDS), prepend=0)
        slots = np.cumsum(np.minimum(intervals, _STRETCH_SLOTS)).astype(np.intp)
        rows = np.full(slots[-1] + _STRETCH_SLOTS, -1)
        rows[slots] = first_row + np.arange(len(times))
        rows[~judged.numpy()[rows]] = -1
        cut = torch.from_numpy(rows).unfold(0, _STRETCH_SLOTS, _SNOOZE_SLOTS)
        stretches.append(cut[(cut >= 0).any(1)])
        weights.append(torch.full((len(stretches[-1]),), 1 if _has_type_1(person) else 0.1))
        first_row += len(times)
    everyone = torch.cat(stretches)
    near_low = ((everyone >= 0) & (mg_dl[everyone] < _NEAR_LOW_MG_DL)).any(1)
    return everyone, torch.cat(weights) * torch.where(near_low, 1, 0.1)


def _has_type_1(person: Person) -> bool:
    return person.diabetes_type == "T1D"


def _classifier_loss(logits: Tensor, timing: Tensor) -> Tensor:
    # About 1 in 7 is where a warning starts to pay, and that is to be a logit of 0.
    weights = torch.tensor([1, 0.7, 6, 0.4])[timing]
    return binary_cross_entropy_with_logits(logits, (timing != Timing.FALSE).float(), weights)


def _net_cost(logits: Tensor, filled: Tensor, timing: Tensor) -> Tensor:
    # Sharpened, since the rule in service is either on or off.
    on = torch.zeros(filled.shape).masked_scatter(filled, torch.sigmoid(3 * logits))
    timing = torch.where(filled, timing, Timing.FALSE)
    warned, false_alarms = expected_counts(on, timing)
    late = torch.sum(on * (timing == Timing.LATE))
    return (_FALSE_ALARM_COST * false_alarms - warned - _LATE_READING_WORTH * late) / len(on)


@torch.no_grad()
def _shift_to_false_alarms_allowed(
    network: Network, people: Sequence[Person], parts: Sequence[Examples]
) -> None:
    pairs = list(zip(people, parts, strict=True))
    typical = [pair for pair in pairs if _has_type_1(pair[0]) and pair[0].cadence_minutes == 5]
    scored = []
    for person, part in typical or pairs:
        seen, memory = part.features, network.remember(part.features)
        floor = safety_net(seen, network.scaled(seen, memory)[1])
        logits = torch.cat([network.warning_logit(seen, memory), floor], 1)
        scored.append((Watch(person.record, forecast_origins(person.record)), logits.numpy()))
    quiet, noisy = -6.0, 6.0
    for _ in range(12):
        shift = (quiet + noisy) / 2
        tallies = (
            watch.tally((x + np.array([shift, 0])).max(1) >= WARNING_LOGIT) for watch, x in scored
        )
        too_many = sum(tallies, Tally()).false_alarms_a_day > _FALSE_ALARMS_A_DAY
        quiet, noisy = (quiet, shift) if too_many else (shift, noisy)
    network.warning.head.bias.add_(quiet)
