"""What a patient's grant allows."""

from enum import StrEnum


class Scope(StrEnum):
    """Each includes those before it."""

    # Readings, forecasts, alerts and glucose reports.
    GLUCOSE = "glucose"
    # Meals, doses, notes and the rest too.
    ALL = "all"
    # Whatever the patient may do: for a parent or guardian.
    MANAGE = "manage"

    def includes(self, other: "Scope") -> bool:
        order = list(Scope)
        return order.index(self) >= order.index(other)
