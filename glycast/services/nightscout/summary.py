"""The last hours of glucose and treatments, as Nightscout's `/api/v2/summary` gives them."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from glycast.domain.entries import Dose, DoseKind, Event, EventKind
from glycast.domain.nightscout import Access, Collection
from glycast.domain.time import DAY, MINUTE, Instant, now
from glycast.formats.nightscout.device_status import part
from glycast.formats.nightscout.fields import Document, number
from glycast.formats.nightscout.filters import Condition
from glycast.services.nightscout import properties
from glycast.storage.engine.database import Database
from glycast.storage.timeline import entries

_MOST_DOCUMENTS = 10_000
# The property that holds each figure of the state, and its field there.
_STATE = {
    "iob": ("iob", "iob"),
    "cob": ("cob", "cob"),
    "cage": ("cage", "age"),
    "iage": ("iage", "age"),
    "bage": ("bage", "age"),
    "sage": ("sage", "age"),
    "battery": ("upbat", "level"),
}


def since(db: Database, access: Access, start: Instant) -> dict[str, Any]:
    dated, created = (Condition(field, "gte", (start * 1000,)) for field in ("date", "created_at"))
    readings = properties.readings(db, access, _MOST_DOCUMENTS, dated)
    treatments = properties.newest(db, access, Collection.TREATMENTS, _MOST_DOCUMENTS, created)
    with db.read() as connection:
        span = (access.patient.key, start - DAY, now() + 1)
        doses, events = (t.between(connection, *span) for t in (entries.doses, entries.events))
    rates = [dose for dose in doses if dose.kind is DoseKind.BASAL_RATE]
    return {
        "sgvs": [{"sgv": one["sgv"], "mills": int(one["date"])} for one in reversed(readings)],
        "treatments": {
            "tempBasals": list(_basal_rates(rates, start)),
            "treatments": [found for one in reversed(treatments) for found in _amounts(one)],
            "targets": [_target(one) for one in events if one.kind is EventKind.TEMPORARY_TARGET],
        },
        "profile": _profile(db, access),
        "state": _state(db, access),
    }


def _basal_rates(rates: list[Dose], start: Instant) -> Iterator[dict[str, Any]]:
    """The timeline has the scheduled rates too, between the temporary ones."""
    for rate, until in zip(rates, [*(later.time for later in rates[1:]), now()], strict=False):
        if (end := min(until, rate.holds_until)) > max(start, rate.time):
            span = {"start": rate.time * 1000, "duration": end - rate.time}
            yield span | {"absolute": rate.units_per_hour}


def _amounts(treatment: Document) -> Iterator[dict[str, Any]]:
    with suppress(ValueError):
        amounts = {
            name: value for name in ("carbs", "insulin") if (value := number(treatment, name))
        }
        if amounts and treatment.get("eventType") != "Temp Basal":
            yield {"mills": treatment["mills"], **amounts}


def _target(event: Event) -> dict[str, Any]:
    return {
        "targetTop": round(event.target_high_mg_dl or 0),
        "targetBottom": round(event.target_low_mg_dl or 0),
        "duration": (event.duration_minutes or 0) * MINUTE,
        "mills": event.time * 1000,
    }


def _profile(db: Database, access: Access) -> Document:
    for profile in properties.newest(db, access, Collection.PROFILE, 1):
        return part(profile, "store", str(profile.get("defaultProfile")))
    return {}


def _state(db: Database, access: Access) -> dict[str, Any]:
    """Nightscout's bolus estimate is left out, and a figure that is unknown is null."""
    names = [name for name, _ in _STATE.values()]
    known = properties.current(db, access, names, access.patient.unit)
    known["sage"] = known["sage"][known["sage"]["min"]]
    known = {name: value for name, value in known.items() if value.get("found", True)}
    return {figure: known.get(name, {}).get(field) for figure, (name, field) in _STATE.items()}
