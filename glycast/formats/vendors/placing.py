"""From what devices' clocks showed to instants, in the zone that each stretch of them kept."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np

from glycast.domain.entries import Entry, Sleep
from glycast.domain.imports import Stretch
from glycast.formats.vendors.clock import Ints
from glycast.formats.vendors.clock_changes import instants_of, place_readings
from glycast.formats.vendors.contents import DeviceRows


class Placed(NamedTuple):
    # Each has its readings oldest first.
    devices: list[DeviceRows]
    notes: list[str]


def placed(devices: Sequence[DeviceRows], zone: str, stretches: Sequence[Stretch] = ()) -> Placed:
    """`zone` is that of the local times outside the stretches, of which later ones prevail."""
    result = Placed([], [])
    for device in devices:
        if not device.is_local:
            result.devices.append(_oldest_first(device))
            continue
        for name, part in _by_zone(device, zone, stretches):
            result.devices.append(_oldest_first(_in_zone(part, ZoneInfo(name), result.notes)))
    return result


def zones_at(faces: Ints, zone: str, stretches: Sequence[Stretch]) -> tuple[list[str], Ints]:
    """The zones' names, the same whatever the faces, and each face's place among them."""
    names = list(dict.fromkeys([zone, *(stretch.zone for stretch in stretches)]))
    places = np.zeros(len(faces), np.int64)
    for first, last, name in stretches:
        places[(faces >= first) & (faces <= last)] = names.index(name)
    return names, places


def _by_zone(
    device: DeviceRows, zone: str, stretches: Sequence[Stretch]
) -> Iterator[tuple[str, DeviceRows]]:
    if not stretches:
        yield zone, device
        return
    names, of_readings = zones_at(device.times, zone, stretches)
    _, of_entries = zones_at(device.entry_times, zone, stretches)
    for place, name in enumerate(names):
        entries = [device.entries[at] for at in np.flatnonzero(of_entries == place)]
        if part := device.only(np.flatnonzero(of_readings == place), entries):
            yield name, part


def _in_zone(device: DeviceRows, zone: ZoneInfo, notes: list[str]) -> DeviceRows:
    times, disagreements = place_readings(device.times, device.mg_dl, zone)
    if disagreements:
        notes.append(
            f"The device's clock does not follow {zone.key} time at "
            f"{disagreements[0]:%Y-%m-%d %H:%M} ({len(disagreements)} such in all), so two runs "
            "of readings overlap there. If the device was in another zone, move this import there."
        )
    instants = instants_of(device.entry_times, zone).tolist()
    entries = [
        found._replace(entry=at_time(found.entry, instant))
        for found, instant in zip(device.entries, instants, strict=True)
    ]
    return replace(device, is_local=False, times=times, entries=entries)


def at_time(entry: Entry, time: int) -> Entry:
    """The same entry at another time. A sleep keeps its length."""
    if isinstance(entry, Sleep):
        return Sleep(time, time + entry.end - entry.time)
    return replace(entry, time=time)


def _oldest_first(device: DeviceRows) -> DeviceRows:
    # A slice spares a copy of every array in the usual case.
    is_in_order = (device.times[1:] >= device.times[:-1]).all()
    order = slice(None) if is_in_order else np.argsort(device.times, kind="stable")
    return device.only(order, device.entries)
