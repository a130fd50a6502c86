"""The optional alert for unusual activity while a fall is forecast."""

from sqlalchemy import Connection

from glycast.analysis.activity import unusual
from glycast.analysis.alert_conditions import Condition
from glycast.domain.alerts import Rule
from glycast.domain.forecast import HORIZON_MINUTES, Forecast
from glycast.domain.time import now
from glycast.services.activity.activity_effect import sources

_IN_30_MINUTES = HORIZON_MINUTES.index(30)


def condition(
    connection: Connection, patient_key: int, rule: Rule, forecast: Forecast, current_mg_dl: float
) -> Condition:
    """The rule's threshold is the fall, in mg/dL, forecast for the next 30 minutes."""
    if not rule.enabled or rule.threshold is None:
        return Condition.PASSED
    if current_mg_dl - forecast.value[_IN_30_MINUTES] < rule.threshold:
        return Condition.EASED
    at = now()
    history = sources(connection, patient_key, at - unusual.HISTORY_SECONDS, at)
    is_unusual = any(unusual.is_unusually_active(epochs, at) for epochs in history)
    return Condition.HOLDS if is_unusual else Condition.EASED
