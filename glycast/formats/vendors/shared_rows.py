"""Whether two files hold the same rows, judged by what the device's clock showed."""

import numpy as np
from numpy.typing import NDArray

from glycast.domain.time import MINUTE
from glycast.formats.vendors.clock import Ints
from glycast.formats.vendors.contents import DeviceRows
from glycast.formats.vendors.placing import at_time

# An export in mmol/L rounds a value by up to this much.
_SAME_MG_DL = 1
# Two sensors, or two days, agree on some rows by chance. Two exports of one agree on nearly all.
_SAME_SHARE = 0.8


def shared_faces(new: DeviceRows, earlier: DeviceRows) -> Ints:
    """The times of the new rows that the earlier file holds too, oldest first.

    Readings and entries are judged apart, since one export may leave out either.
    """
    reading_is_held = _readings_held(new, earlier)
    told = {at_time(found.entry, found.entry.time // MINUTE) for found in earlier.entries}
    entry_is_held = [at_time(f.entry, f.entry.time // MINUTE) in told for f in new.entries]
    readings = _if_most(new.times, reading_is_held, earlier.times)
    entries = _if_most(new.entry_times, np.array(entry_is_held, np.bool_), earlier.entry_times)
    return np.sort(np.concatenate([readings, entries]))


def _readings_held(new: DeviceRows, earlier: DeviceRows) -> NDArray[np.bool_]:
    def keys(device: DeviceRows, shift: int = 0) -> Ints:
        # The minute and the whole value as one number, which no valid value overflows.
        return device.times // MINUTE * 1000 + device.mg_dl.round().astype(np.int64) + shift

    near = [keys(earlier, shift) for shift in range(-_SAME_MG_DL, _SAME_MG_DL + 1)]
    return np.isin(keys(new), np.concatenate(near))


def _if_most(faces: Ints, is_held: NDArray[np.bool_], earlier_faces: Ints) -> Ints:
    """Those held, if they are most of the sparser file's rows over the time that both cover."""
    if not is_held.any():
        return faces[:0]
    first = max(faces.min(), earlier_faces.min()) // MINUTE * MINUTE
    end = min(faces.max(), earlier_faces.max()) // MINUTE * MINUTE + MINUTE
    rows = min(np.count_nonzero((each >= first) & (each < end)) for each in (faces, earlier_faces))
    return faces[is_held] if np.count_nonzero(is_held) >= _SAME_SHARE * rows else faces[:0]
