"""What one upload says twice, in two of its tables or rows."""

from collections.abc import Callable, Iterator, Sequence

from glycast.domain.entries import Dose, DoseKind, Meal
from glycast.domain.time import HOUR
from glycast.formats.vendors import tandem
from glycast.formats.vendors.contents import DeviceRows, FoundEntry


def drop_repeats(devices: Sequence[DeviceRows]) -> None:
    _drop_bare_meals(devices)
    _drop_hourly_totals([device for device in devices if device.format == tandem.FORMAT.name])
    for device in devices:
        _drop_passing_rates(device)


def _drop_bare_meals(devices: Sequence[DeviceRows]) -> None:
    """A meal can be in a food diary and, as bare carbs, in the bolus calculator's record too."""
    entries = (found.entry for device in devices for found in device.entries)
    meals = (entry for entry in entries if isinstance(entry, Meal))
    bare = {bare for meal in meals if (bare := Meal(meal.time, meal.carbs_g)) != meal}
    _drop(devices, lambda found: not found.own_id and found.entry in bare)


def _drop_hourly_totals(devices: Sequence[DeviceRows]) -> None:
    """Tandem gives basal insulin dose by dose, and again as each hour's total."""
    rates = list(_rates(devices))
    hourly = {rate for rate in rates if rate.duration_minutes == 60}
    detailed_hours = {rate.time // HOUR for rate in rates if rate not in hourly}
    _drop(
        devices, lambda found: found.entry in hourly and found.entry.time // HOUR in detailed_hours
    )


def _drop_passing_rates(device: DeviceRows) -> None:
    """Where times are whole minutes, a rate that ran for moments shares one with the next."""
    rates = list(_rates([device]))
    brief = {rate for rate in rates if rate.duration_minutes in (0, 1)}
    lasting_from = {rate.time for rate in rates if rate not in brief}
    _drop([device], lambda found: found.entry in brief and found.entry.time in lasting_from)


def _rates(devices: Sequence[DeviceRows]) -> Iterator[Dose]:
    entries = (found.entry for device in devices for found in device.entries)
    return (e for e in entries if isinstance(e, Dose) and e.kind is DoseKind.BASAL_RATE)


def _drop(devices: Sequence[DeviceRows], is_repeat: Callable[[FoundEntry], bool]) -> None:
    for device in devices:
        device.entries = [found for found in device.entries if not is_repeat(found)]
