"""A patient's alert rules."""

from collections.abc import Callable
from dataclasses import replace
from datetime import time
from typing import Annotated, Any

from pydantic import BaseModel, Field

from glycast.api.http.dependencies import (
    Caller,
    Db,
    GlucoseReadablePatient,
    OwnPatient,
    patient_router,
)
from glycast.api.native.shared.fields import Change, GlucoseUnit, Number
from glycast.api.native.shared.paging import UnitQuery
from glycast.domain import alerts
from glycast.domain.alert_limits import check_rule
from glycast.domain.alerts import NOT_IN_GLUCOSE_UNITS, AlertKind
from glycast.domain.errors import InvalidInputError
from glycast.domain.glucose import Unit
from glycast.domain.users import Patient, User
from glycast.services.alerts import reach, responding
from glycast.storage.engine.database import Database

router = patient_router("alerts")

ClockTime = Annotated[str, Field(pattern=r"^([01][0-9]|2[0-3]):[0-5][0-9]$", examples=["22:00"])]


class Period(Change):
    """Local hours in which what is set here replaces the rule's own. The first that fits wins."""

    start: ClockTime
    end: ClockTime
    enabled: bool | None = None
    threshold: Number | None = None
    for_minutes: int | None = None


class Rule(Change):
    """When it is sent, a field that is left out stays as it was."""

    enabled: bool = True
    threshold: Number | None = Field(
        None,
        description="In `unit`, or `unit` a minute. For `predicted_low` a probability, "
        "or null for the model's own rule. Units of insulin for `reservoir_low`, and hours for "
        "`old_site`",
    )
    for_minutes: int = Field(
        0, description="How long it must last; for `no_data` and `loop_stalled`, the silence"
    )
    snooze_minutes: int = 30
    escalate_after_minutes: int | None = Field(
        None, description="Null never tells followers. Guardians are told at once"
    )
    periods: list[Period] = Field([], max_length=24)


class RulesChange(Change):
    unit: GlucoseUnit
    rules: dict[AlertKind, Rule] = Field(examples=[{"high": {"enabled": True, "threshold": 220}}])
    warning: str | None = Field(None, description="Ignored, so that an answer can be sent back")


class AlertRules(BaseModel):
    unit: Unit
    rules: dict[AlertKind, Rule]
    warning: str | None = Field(description="Set while the patient has no working channel")


def _converted(
    kind: AlertKind, threshold: float | None, convert: Callable[[float], float]
) -> float | None:
    return threshold if threshold is None or kind in NOT_IN_GLUCOSE_UNITS else convert(threshold)


def _changed(kind: AlertKind, rule: alerts.Rule, change: Rule, unit: Unit) -> alerts.Rule:
    given: dict[str, Any] = change.given()
    # A value that was only read and sent back keeps its exact level, whatever the unit's rounding.
    if given.pop("threshold", ...) not in (..., _converted(kind, rule.threshold, unit.from_mg_dl)):
        given["threshold"] = _converted(kind, change.threshold, unit.to_mg_dl)
    if "periods" in given:
        given["periods"] = tuple(
            alerts.Period(
                time.fromisoformat(period.start),
                time.fromisoformat(period.end),
                period.enabled,
                _converted(kind, period.threshold, unit.to_mg_dl),
                period.for_minutes,
            )
            for period in change.periods
        )
    return replace(rule, **given)


def _to_response(kind: AlertKind, rule: alerts.Rule, unit: Unit) -> Rule:
    periods = [
        Period(
            start=f"{period.start:%H:%M}",
            end=f"{period.end:%H:%M}",
            enabled=period.enabled,
            threshold=_converted(kind, period.threshold, unit.from_mg_dl),
            for_minutes=period.for_minutes,
        )
        for period in rule.periods
    ]
    fields = {name: getattr(rule, name) for name in rule.__slots__}
    threshold = _converted(kind, rule.threshold, unit.from_mg_dl)
    return Rule(**fields | {"threshold": threshold, "periods": periods})


def _answer(
    db: Database, patient: Patient, caller: User, rules: alerts.Rules, unit: Unit
) -> AlertRules:
    shown = {kind: _to_response(kind, rule, unit) for kind, rule in rules.items()}
    return AlertRules(unit=unit, rules=shown, warning=reach.warning(db, patient, caller))


@router.get("/alert-rules")
def get_alert_rules(
    patient: GlucoseReadablePatient, caller: Caller, db: Db, unit: UnitQuery = Unit.MG_DL
) -> AlertRules:
    return _answer(db, patient, caller, responding.rules(db, patient), unit)


@router.put("/alert-rules")
def set_alert_rules(change: RulesChange, patient: OwnPatient, caller: Caller, db: Db) -> AlertRules:
    """Rules that are left out stay as they are, so none is switched off by omission."""

    def changed(rules: alerts.Rules) -> alerts.Rules:
        rules = dict(rules)
        for kind, rule in change.rules.items():
            if kind not in rules:
                raise InvalidInputError(f"rules.{kind}: has no rule")
            rules[kind] = _changed(kind, rules[kind], rule, change.unit)
            check_rule(kind, rules[kind], change.unit)
        return rules

    rules = responding.change_rules(db, patient, changed)
    return _answer(db, patient, caller, rules, change.unit)
