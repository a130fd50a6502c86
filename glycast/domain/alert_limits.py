"""What a rule may be set to. The ranges also catch a threshold given in the other unit."""

from glycast.domain.alerts import (
    DEFAULT_RULES,
    LONGEST_SNOOZE_MINUTES,
    LONGEST_WAIT_MINUTES,
    URGENT_LOW_LONGEST_SNOOZE_MINUTES,
    AlertKind,
    Period,
    Rule,
)
from glycast.domain.errors import InvalidInputError
from glycast.domain.glucose import Unit

_THRESHOLDS_MG_DL = {
    AlertKind.LOW: (55, 150),
    AlertKind.HIGH: (120, 450),
    AlertKind.FAST_FALL: (0.9, 10),
    AlertKind.FAST_RISE: (0.9, 10),
    AlertKind.UNUSUAL_ACTIVITY: (5, 80),
}
_OTHER_THRESHOLDS = {
    AlertKind.PREDICTED_LOW: (0.01, 0.99),
    AlertKind.RESERVOIR_LOW: (1, 100),
    AlertKind.OLD_SITE: (12, 240),
}
# The other kinds cannot be made to wait.
_WAIT_MINUTES = {
    AlertKind.LOW: (0, 60),
    AlertKind.HIGH: (0, LONGEST_WAIT_MINUTES),
    AlertKind.FAST_FALL: (0, LONGEST_WAIT_MINUTES),
    AlertKind.FAST_RISE: (0, LONGEST_WAIT_MINUTES),
    AlertKind.NO_DATA: (15, LONGEST_WAIT_MINUTES),
    AlertKind.LOOP_STALLED: (15, LONGEST_WAIT_MINUTES),
}


def check_rule(kind: AlertKind, rule: Rule, unit: Unit) -> None:
    """`unit` is only for the wording."""
    where, longest_snooze = f"rules.{kind}", LONGEST_SNOOZE_MINUTES
    if kind is AlertKind.URGENT_LOW:
        longest_snooze = URGENT_LOW_LONGEST_SNOOZE_MINUTES
        level = DEFAULT_RULES[kind].threshold
        if not rule.enabled or rule.for_minutes or rule.periods or rule.threshold != level:
            raise InvalidInputError(
                f"{where}: is always on and immediate; only its snooze and escalation can be set"
            )
    else:
        if DEFAULT_RULES[kind].threshold is not None and rule.threshold is None:
            raise InvalidInputError(f"{where}.threshold: is required")
        _check_level(kind, where, rule, unit)
        for index, period in enumerate(rule.periods):
            _check_level(kind, f"{where}.periods.{index}", period, unit)
            if period.start == period.end:
                raise InvalidInputError(f"{where}.periods.{index}.end: must differ from start")
    _check(f"{where}.snooze_minutes", rule.snooze_minutes, 5, longest_snooze)
    _check(f"{where}.escalate_after_minutes", rule.escalate_after_minutes, 0, LONGEST_WAIT_MINUTES)


def _check_level(kind: AlertKind, where: str, setting: Rule | Period, unit: Unit) -> None:
    waits = _WAIT_MINUTES.get(kind, (0, 0))
    _check(f"{where}.for_minutes", setting.for_minutes, *waits)
    if kind in _THRESHOLDS_MG_DL:
        _check(f"{where}.threshold", setting.threshold, *_THRESHOLDS_MG_DL[kind], unit)
    elif kind in _OTHER_THRESHOLDS:
        _check(f"{where}.threshold", setting.threshold, *_OTHER_THRESHOLDS[kind])
    elif setting.threshold is not None:
        raise InvalidInputError(f"{where}.threshold: must be null")


def _check(
    field: str, value: float | None, lowest: float, highest: float, unit: Unit | None = None
) -> None:
    if value is not None and not lowest <= value <= highest:
        if unit:
            lowest, highest = unit.from_mg_dl(lowest), unit.from_mg_dl(highest)
        raise InvalidInputError(f"{field}: must be {lowest:g} to {highest:g} {unit or ''}".strip())
