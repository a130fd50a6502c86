"""What may be stored. Each check raises ValueError with the field and the cause."""

from glycast.domain.entries import (
    ActivityEpoch,
    Dose,
    DoseKind,
    Entry,
    Event,
    EventKind,
    Meal,
    Sleep,
)
from glycast.domain.glucose import VALID_MG_DL
from glycast.domain.time import DAY, MINUTE, Instant, parse_time

MAX_BATCH_ITEMS = 10_000
# No CGM was on sale before this; an earlier date is a device whose clock was never set.
EARLIEST_TIME = parse_time("1999-01-01T00:00:00Z")
CLOCK_SKEW_SECONDS = 5 * MINUTE
LONGEST_EVENT_MINUTES = 30 * DAY // MINUTE

_GLUCOSE = (VALID_MG_DL[0] - 0.5, VALID_MG_DL[1] + 0.5)
# Set above what anyone really takes in, to stop slips of the finger and of the unit.
_RANGES: dict[str, tuple[float, float]] = {
    "carbs_g": (0, 1000),
    "protein_g": (0, 1000),
    "fat_g": (0, 1000),
    "units": (0, 300),
    "units_per_hour": (0, 50),
    "duration_minutes": (0, LONGEST_EVENT_MINUTES),
    "seconds": (1, DAY),
    "steps": (0, 200_000),
    "counts": (0, 1e9),
    "heart_rate": (20, 300),
    "mg_dl": _GLUCOSE,
    "ketones_mmol_l": (0, 20),
    "target_low_mg_dl": _GLUCOSE,
    "target_high_mg_dl": _GLUCOSE,
}
_MAX_BOLUS_UNITS = 150
_EVENT_NEEDS = {
    EventKind.METER_GLUCOSE: ("mg_dl", "value"),
    EventKind.KETONES: ("ketones_mmol_l", "value"),
    EventKind.NOTE: ("text", "text"),
}


def check_time(time: Instant, now: Instant, field: str = "time") -> None:
    if time > now + CLOCK_SKEW_SECONDS:
        raise ValueError(f"{field}: is in the future; check the device's clock and time zone")
    if time < EARLIEST_TIME:
        raise ValueError(f"{field}: is before 1999; check the device's clock")


def check_range(field: str, value: float) -> None:
    lowest, highest = _RANGES[field]
    if not lowest <= value <= highest:  # NaN fails this too
        raise ValueError(f"{field}: must be between {lowest:g} and {highest:g}")


def check_entry(entry: Entry, now: Instant) -> None:
    check_time(entry.time, now, "start" if isinstance(entry, Sleep) else "time")
    for field in entry.__slots__:
        if field in _RANGES and (value := getattr(entry, field)) is not None:
            check_range(field, value)
    match entry:
        case Dose():
            _check_dose(entry)
        case Sleep():
            check_time(entry.end, now, "end")
            if not 0 < entry.end - entry.time <= DAY:
                raise ValueError("end: must be after start, by at most 24 hours")
        case ActivityEpoch(steps=None, counts=None, heart_rate=None, status=None):
            raise ValueError("needs steps, counts or heart_rate")
        case Event(kind=kind) if kind in _EVENT_NEEDS:
            attribute, field = _EVENT_NEEDS[kind]
            if getattr(entry, attribute) is None:
                raise ValueError(f"{field}: is required for {kind}")
        case Meal():
            pass


def _check_dose(dose: Dose) -> None:
    if dose.kind is DoseKind.BASAL_RATE:
        if dose.units_per_hour is None or dose.units is not None:
            raise ValueError("units_per_hour: a basal_rate takes this, and not units")
        if (dose.duration_minutes or 0) * MINUTE > DAY:
            raise ValueError(f"duration_minutes: must be between 0 and {DAY // MINUTE}")
    elif dose.units_per_hour is not None or dose.duration_minutes is not None:
        raise ValueError("kind: only a basal_rate takes units_per_hour or duration_minutes")
    elif dose.units is None:
        raise ValueError(f"units: is required for {dose.kind}")
    elif dose.kind is DoseKind.BOLUS and dose.units > _MAX_BOLUS_UNITS:
        raise ValueError(f"units: a bolus must be at most {_MAX_BOLUS_UNITS}")
