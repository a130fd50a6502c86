"""What an automated insulin delivery app says of itself and its pump, and not our estimate."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from glycast.domain.entries import Event, EventKind
from glycast.domain.time import MINUTE, Instant

# Loops run every five minutes, and their own screens turn red after three missed runs.
CURRENT_SECONDS = 15 * MINUTE


class LoopState(StrEnum):
    RUNNING = "running"
    # Its last try failed, but one before that is still current.
    FAILING = "failing"
    STALLED = "stalled"


@dataclass(frozen=True, slots=True)
class Prediction:
    """One of a loop's own glucose curves, with a value every five minutes."""

    # What it takes into account, in the loop's words: IOB, COB, UAM or ZT. Loop has only one.
    name: str | None
    start: Instant
    mg_dl: Sequence[float]


@dataclass(frozen=True, slots=True)
class LoopRun:
    app: str
    time: Instant
    failure: str | None
    insulin_units: float | None
    carbs_g: float | None
    predictions: Sequence[Prediction]
    # The device status as it was uploaded, which Nightscout's clients expect to be given back.
    document: Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Loop:
    state: LoopState
    latest: LoopRun
    # None if no run has succeeded for as far back as we look.
    last_success: LoopRun | None

    @property
    def last_run_at(self) -> Instant | None:
        return self.last_success.time if self.last_success else None

    @property
    def current(self) -> LoopRun | None:
        """The run whose figures may be shown as those of the present."""
        return None if self.state is LoopState.STALLED else self.last_success


@dataclass(frozen=True, slots=True)
class Pump:
    time: Instant
    reservoir_units: float | None
    # In place of the number, as in "50+ U" from a pod that measures only its last 50 units.
    reservoir_text: str | None
    battery_percent: float | None
    battery_volts: float | None
    is_suspended: bool
    document: Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class LoopStatus:
    loop: Loop | None
    pump: Pump | None
    phone_battery_percent: float | None
    # When the sensor, site, insulin and pump battery were last changed, where that is known.
    changed_at: Mapping[EventKind, Instant]
    # The temporary target and the override that are in force.
    adjustments: Sequence[Event]
