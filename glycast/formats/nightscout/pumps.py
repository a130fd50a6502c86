"""What the documents of Loop, Trio and AAPS say of the pump that they drive.

Other apps' are passed over: their profile is typed in by hand, and no pump need be running it.
"""

import re
from bisect import bisect_right
from datetime import datetime, time, tzinfo
from enum import Enum, auto
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from glycast.domain.limits import check_range
from glycast.domain.time import Instant
from glycast.formats.nightscout.fields import Document, app_of

# AAPS is not among them: its default profile is the one last edited, and not the one in force.
SCHEDULE_SENDERS = ("Loop", "Trio")
_AAPS_WITHOUT_PUMP = ("MDI", "Generic AAPS")


class PumpState(Enum):
    DELIVERING = auto()
    SUSPENDED = auto()
    SIMULATED = auto()


class PumpReport(NamedTuple):
    time: Instant
    # None from a treatment, which shows only that the pump was there.
    state: PumpState | None
    # AAPS gives the pump's own scheduled rate, with any profile switch applied.
    units_per_hour: float | None = None


class Schedule(NamedTuple):
    zone: tzinfo
    starts: list[time]
    units_per_hour: list[float]

    def rate_at(self, instant: Instant) -> float:
        clock = datetime.fromtimestamp(instant, self.zone).time()
        return self.units_per_hour[bisect_right(self.starts, clock) - 1]


def report_in_treatment(document: Document, at: Instant) -> PumpReport | None:
    is_automatic = document.get("automatic") is True or document.get("eventType") == "SMB"
    is_of_pump = is_automatic or document.get("eventType") == "Temp Basal"
    return PumpReport(at, None) if is_of_pump and _is_loop_or_trio(document) else None


def report_in_status(document: Document, at: Instant) -> PumpReport | None:
    pump = _within(document, "pump")
    is_loops_simulator = pump.get("pumpID") == "Unknown" and not pump.get("manufacturer")
    if is_loops_simulator or _within(document, "configuration").get("pump") in _AAPS_WITHOUT_PUMP:
        return PumpReport(at, PumpState.SIMULATED)
    if pump and _is_loop_or_trio(document):
        is_suspended = pump.get("suspended") or _within(pump, "status").get("suspended")
        return PumpReport(at, PumpState.SUSPENDED if is_suspended else PumpState.DELIVERING)
    try:
        rate = _rate(_within(pump, "extended")["BaseBasalRate"])
    except (KeyError, TypeError, ValueError):
        return None
    return PumpReport(at, PumpState.DELIVERING, rate)


def read_schedule(profile: Document, name: str = "basal") -> Schedule | None:
    """The basal rates, or another of its tables by time of day. None if any of it is in doubt."""
    read = _rate if name == "basal" else float
    try:
        chosen = profile["store"][profile["defaultProfile"]]
        steps = sorted((_clock(step["time"]), read(step["value"])) for step in chosen[name])
        starts, rates = map(list, zip(*steps, strict=True))
        return Schedule(_zone(chosen["timezone"]), starts, rates)
    except (KeyError, IndexError, TypeError, ValueError, OSError):
        return None


def _is_loop_or_trio(document: Document) -> bool:
    return (app := str(app_of(document))) == "Trio" or app.startswith("loop://")


def _within(document: Document, field: str) -> Document:
    return inner if isinstance(inner := document.get(field), dict) else {}


def _clock(text: str) -> time:
    return time.fromisoformat(text).replace(tzinfo=None)


def _rate(value: Any) -> float:
    check_range("units_per_hour", rate := float(value))
    return round(rate, 4)


def _zone(name: str) -> tzinfo:
    """Loop writes five hours west as ETC/GMT+5, and five and a half east as GMT+0530."""
    if re.fullmatch(r"GMT[+-]\d{4}", name):
        return datetime.strptime(name, "GMT%z").tzinfo or ZoneInfo("UTC")
    return ZoneInfo(name.replace("ETC/", "Etc/"))
