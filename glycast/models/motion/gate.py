"""What a patient's own recogniser must show, and what they can record when it does not."""

from collections.abc import Collection, Iterable, Mapping
from statistics import fmean

import numpy as np

from glycast.domain.motion import Activity
from glycast.models.motion.examples import FEWEST_SECONDS_AN_OCCASION, Examples, upright_of
from glycast.models.motion.inputs import CLASSES, NO_UPRIGHT, Samples
from glycast.models.motion.network import Network
from glycast.models.motion.summaries import Summaries, chances, of_stretches

Shares = Mapping[Activity, float]
# For each new activity, the known ones of which the patient must record more.
Needs = dict[Activity, list[Activity]]

LEAST_ACCURACY_OF_A_NEW_CLASS = 0.5
_LEAST_CHANCE_OF_A_LOOK_ALIKE = 0.1
_MOST_CHANCE_TAKEN = 0.1
_MOST_ACCURACY_LOST = 0.05
_LEAST_RETENTION = 0.9
_SURE = 0.8
# A thigh that turns more slowly than this is doing no more than it does at rest.
_QUIET_RAD_S = 0.2
_AT_TABLE = (Activity.EATING, Activity.DRINKING)


def missing_evidence(general: Network, examples: Examples, new: Collection[Activity]) -> Needs:
    """Only the patient's own look-alikes, from another occasion, can show a lesson harmless."""
    shown = {label for label, split in examples.items() if split.is_apart}
    missing = {c: _look_alikes(general, examples[c].training) - shown - {c} for c in new}
    return {label: sorted(others) for label, others in missing.items() if others}


def mistaken(
    general: Network, network: Network, examples: Examples, new: Collection[Activity]
) -> Needs:
    """The patient's held-out activities that lean to a new one, once the phone lies as for that."""
    found: dict[Activity, set[Activity]] = {label: set() for label in new}
    for upright in (NO_UPRIGHT, upright_of(examples)):
        own = {c: of_stretches(general, split.held_out, upright) for c, split in examples.items()}
        for label in new:
            for other in (c for c in _guarded(general) if c in own and c is not label):
                windows = own[other].in_setting_of(label, own[label].drawn(own[other].rows))
                taken = chances(network, windows) - chances(general, windows)
                if taken[:, CLASSES.index(label)].mean() > _MOST_CHANCE_TAKEN:
                    found[label].add(other)
    return {label: sorted(others) for label, others in found.items() if others}


def retention(general: Network, network: Network, remembered: Summaries) -> Shares:
    """For each class, the share of what the general model is sure of that still gets its name."""
    sureness, classes = chances(general, remembered).max(1)
    is_same = chances(network, remembered).argmax(1) == classes
    sure = {c: (classes == CLASSES.index(c)) & (sureness > _SURE) for c in _guarded(general)}
    return {
        label: is_same[rows].float().mean().item() for label, rows in sure.items() if rows.any()
    }


def asking_for(needs: Needs) -> str:
    others = {other for each in needs.values() for other in each}
    return (
        f"Teaching {_listed(needs)} could take time from your {_listed(others)}. To show that it "
        f"does not, record {_listed(others)} on two occasions, each of "
        f"{FEWEST_SECONDS_AN_OCCASION} seconds or more, and move about for a minute in between."
    )


def objection(
    candidate: Shares, in_service: Shares, confused: Needs, kept: Shares, claimed: set[Activity]
) -> str | None:
    """The first two are accuracies on the held-out motion. `claimed` are the new ones it names."""
    if confused:
        others = _listed({other for each in confused.values() for other in each})
        return (
            f"The candidate mistakes your {others} for {_listed(confused)}. Add another recording "
            f"of each, or delete those of {_listed(confused)}: the phone may feel no difference."
        )
    worse = [c for c in candidate if candidate[c] < in_service[c] - _MOST_ACCURACY_LOST]
    if lost := {*worse, *(label for label, share in kept.items() if share < _LEAST_RETENTION)}:
        return f"The candidate is worse at {_listed(lost)}. Add a recording of {_listed(lost)}."
    is_better = fmean(candidate.values()) > fmean(in_service.values())
    missed = {c for c, share in candidate.items() if share < LEAST_ACCURACY_OF_A_NEW_CLASS}
    # What a lesson that did not take has taught instead, nothing here can show.
    if missed & claimed or (missed and not is_better):
        return (
            f"The candidate does not find {_listed(missed)} in your newest motion. Add another "
            "recording, or delete those that it has: the phone may feel too little of it."
        )
    return None if is_better else "The candidate is no better."


def _look_alikes(general: Network, stretches: list[Samples]) -> set[Activity]:
    mean = chances(general, of_stretches(general, stretches, NO_UPRIGHT)).mean(0)
    mean[CLASSES.index(Activity.SITTING)] += sum(mean[CLASSES.index(c)] for c in _AT_TABLE)
    found = {
        c for c in _guarded(general) if mean[CLASSES.index(c)] >= _LEAST_CHANCE_OF_A_LOOK_ALIKE
    }
    turning = np.concatenate([np.linalg.norm(samples[:, 3:6], axis=1) for samples in stretches])
    # The general model may take the patient's own sitting for something else too.
    is_quiet = np.median(turning) < _QUIET_RAD_S
    return found | {Activity.SITTING, Activity.STANDING} if is_quiet else found


def _guarded(general: Network) -> list[Activity]:
    """Eating and drinking overlap with sitting even in the general model."""
    return [c for c in general.trained_classes if c not in (Activity.UNKNOWN, *_AT_TABLE)]


def _listed(labels: Iterable[Activity]) -> str:
    *others, last = (label.replace("_", " ") for label in sorted(labels))
    return f"{', '.join(others)} and {last}" if others else last
