"""A day of recorded forecasts as a few compressed kilobytes. Glucose keeps a tenth of a mg/dL.

The format is stored, so it must not change. Compressed with zlib, it is a line of JSON with the
count and the reasons, and then two tables of integers: one of `_FIELDS`, and one of glucose.
"""

import json
import zlib
from collections.abc import Sequence
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from glycast.domain.forecast import Forecast, ModelKind, RecordedForecast

Integers: TypeAlias = NDArray[np.int64]

_FIELDS = ("seconds_since_last", "is_personal", "version", "reason", "low_probability", "warning")
_KINDS = (ModelKind.GENERAL, ModelKind.PERSONAL)
_STEPS_PER_MG_DL, _STEPS_OF_PROBABILITY = 10, 100_000
# A path is nearly always straight between these horizons, so the others are kept as corrections.
_HORIZONS, _CORNERS = 24, [0, 2, 5, 8, 11, 17, 23]
_OTHERS = [horizon for horizon in range(_HORIZONS) if horizon not in _CORNERS]
_LINES = np.array([np.interp(_OTHERS, _CORNERS, corner) for corner in np.eye(len(_CORNERS))])


def pack(day: Sequence[RecordedForecast]) -> bytes:
    """They must be in order of time and kind."""
    reasons = list(dict.fromkeys([None, *(one.reason for one in day)]))
    fields = np.array([_fields_of(one, reasons) for one in day], np.int64)
    fields[1:, 0] = np.diff(fields[:, 0])
    made = [one.forecast for one in day if one.forecast]
    steps = np.reshape([(f.value, f.lower, f.upper) for f in made], (-1, 3, _HORIZONS))
    steps = steps * _STEPS_PER_MG_DL
    corners = np.rint(steps[:, :, _CORNERS]).astype(np.int64)
    off_line = steps[:, :, _OTHERS] - corners @ _LINES
    corrections = np.where(np.abs(off_line) < 0.9, 0, np.rint(off_line)).astype(np.int64)
    # Each corner is told from the one before, each bound from the value, and each forecast from
    # the last, since small numbers compress best.
    corners = np.diff(corners, axis=2, prepend=0)
    corners[:, 1:] -= corners[:, :1]
    corners = np.diff(corners, axis=0, prepend=0)
    glucose = np.concatenate([corners, corrections], axis=2).reshape(-1, 3 * _HORIZONS)
    header = json.dumps({"count": len(day), "reasons": reasons}).encode()
    packer = zlib.compressobj(9, memLevel=3, strategy=zlib.Z_RLE)
    body = b"".join([header, b"\n", _to_bytes(fields, 8), _to_bytes(glucose, 2)])
    return packer.compress(body) + packer.flush()


class PackedDay(Sequence[RecordedForecast]):
    """Only those that are asked for become objects."""

    def __init__(self, packed: bytes) -> None:
        line, _, body = zlib.decompress(packed).partition(b"\n")
        header = json.loads(line)
        self._reasons, end = header["reasons"], header["count"] * len(_FIELDS) * 8
        self._fields, self._glucose = _from_bytes(body[:end], len(_FIELDS), 8), body[end:]
        self.times = self._fields[:, 0] = np.cumsum(self._fields[:, 0])
        self.was_made = self._fields[:, _FIELDS.index("low_probability")] >= 0
        self._made_before = np.cumsum(self.was_made) - 1

    def __len__(self) -> int:
        return len(self.times)

    def __getitem__(self, index: int) -> RecordedForecast:  # type: ignore[override]
        time, is_personal, version, reason, probability, warning = self._fields[index].tolist()
        made = None
        if probability >= 0:
            value, lower, upper = self._paths[self._made_before[index]].tolist()
            chance = probability / _STEPS_OF_PROBABILITY
            made = Forecast(time, value, lower, upper, chance, bool(warning))
        kind, reason = _KINDS[is_personal], self._reasons[reason]
        return RecordedForecast(time, kind, version or None, made, reason)

    @cached_property
    def _paths(self) -> NDArray[np.float64]:
        glucose = _from_bytes(self._glucose, 3 * _HORIZONS, 2).reshape(-1, 3, _HORIZONS)
        corners = np.cumsum(glucose[:, :, : len(_CORNERS)], axis=0)
        corners[:, 1:] += corners[:, :1]
        corners = np.cumsum(corners, axis=2)
        steps = np.empty(glucose.shape)
        steps[:, :, _CORNERS] = corners
        steps[:, :, _OTHERS] = corners @ _LINES + glucose[:, :, len(_CORNERS) :]
        return (steps / _STEPS_PER_MG_DL).round(2)


def _fields_of(one: RecordedForecast, reasons: list[str | None]) -> tuple[int, ...]:
    made = one.forecast
    probability = round(made.low_probability * _STEPS_OF_PROBABILITY) if made else -1
    about = (one.based_on, _KINDS.index(one.kind), one.version or 0, reasons.index(one.reason))
    return (*about, probability, bool(made and made.low_warning))


def _to_bytes(table: Integers, width: int) -> bytes:
    """Signs go to the lowest bit, and then all lowest bytes come first, column by column."""
    unsigned = np.ascontiguousarray((table.T << 1) ^ (table.T >> 63), f"<u{width}")
    return unsigned.view(np.uint8).reshape(-1, width).T.tobytes()


def _from_bytes(planes: bytes, columns: int, width: int) -> Integers:
    interleaved = np.frombuffer(planes, np.uint8).reshape(width, -1).T.copy()
    unsigned = interleaved.view(f"<u{width}").astype(np.int64).reshape(columns, -1).T
    return (unsigned >> 1) ^ -(unsigned & 1)
