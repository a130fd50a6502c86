"""The profile over a day, and the small chart of each day."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from glycast.domain.time import DAY, MINUTE
from glycast.formats.agp_pdf.pen import (
    BAND_COLOURS,
    CENTRE,
    INK,
    MUTED,
    RIGHT,
    Box,
    Pen,
    text_width,
)
from glycast.formats.agp_pdf.sheet import DayTile, Scale, Sheet, Values

_DAY_MINUTES = DAY // MINUTE
_TARGET_FILL, _TARGET_EDGE = "#e6f4ec", "#14784f"
_SPREAD_COLOURS = {(5, 95): "#c3d5ea", (25, 75): "#7fa5d1"}
_MEDIAN_COLOUR = "#10345f"
_AXIS_WIDTH, _LEGEND_WIDTH = 22, 26
_LABEL_HEIGHT = 8
_AMOUNT_HEIGHT = 7


def amounts_height(days: Sequence[DayTile]) -> float:
    """The room that each row of days needs for its carbs and insulin."""
    return _AMOUNT_HEIGHT * max((len(day.amounts) for day in days), default=0)


class _Plot(NamedTuple):
    box: Box
    top: float

    def x(self, minutes: Any) -> Any:
        return self.box.left + self.box.width * minutes / _DAY_MINUTES

    def y(self, glucose: Any) -> Any:
        return self.box.bottom + self.box.height * glucose / self.top

    def strip(self, lowest: float, highest: float) -> Box:
        return Box(self.box.left, self.y(lowest), self.box.width, self.y(highest) - self.y(lowest))


def draw_profile(pen: Pen, box: Box, sheet: Sheet) -> None:
    # The day's end is its beginning, unless the curve is unknown (NaN) just before.
    minutes = np.append(sheet.profile_minutes, _DAY_MINUTES)
    curves = {
        p: np.append(curve, curve[0] + 0 * curve[-1]) for p, curve in sheet.percentiles.items()
    }
    frame = _beside_axis(box, _LEGEND_WIDTH)._replace(
        bottom=box.bottom + 13, height=box.height - 13
    )
    plot = _Plot(frame, _top(sheet.scale, list(curves.values())))
    pen.box(plot.strip(*sheet.scale.target), _TARGET_FILL)
    _draw_axes(pen, plot, sheet.scale)
    for (lower, upper), colour in _SPREAD_COLOURS.items():
        for run in _known_runs(curves[lower]):
            xs, ys = plot.x(minutes[run]), (plot.y(curves[lower][run]), plot.y(curves[upper][run]))
            pen.area(np.append(xs, xs[::-1]), np.append(ys[0], ys[1][::-1]), colour)
    for limit in sheet.scale.target:
        pen.line((frame.left, frame.right), [plot.y(limit)] * 2, _TARGET_EDGE, 0.9)
    for run in _known_runs(curves[50]):
        _draw_line(pen, plot, minutes[run], curves[50][run], _MEDIAN_COLOUR, 2)
    _name_percentiles(pen, plot, curves)
    if not _known_runs(curves[50]):
        middle = plot.y(plot.top * 0.6)
        pen.text(plot.x(_DAY_MINUTES / 2), middle, "No readings", 10, MUTED, align=CENTRE)


def draw_days(pen: Pen, box: Box, days: Sequence[DayTile], scale: Scale) -> None:
    grid = _beside_axis(box, 0)
    columns = max(7, -(-len(days) // 2))
    width, height = (grid.width + 3) / columns, grid.height / 2
    beneath = amounts_height(days)
    top = _top(scale, [glucose for day in days for _, glucose in day.lines])
    for index, day in enumerate(days):
        row, column = divmod(index, columns)
        bottom = grid.top - (row + 1) * height + beneath
        frame = Box(grid.left + column * width, bottom, width - 3, height - 14 - beneath)
        _draw_day(pen, _Plot(frame, top), day, scale)
        for limit in scale.target if column == 0 else ():
            y = _Plot(frame, top).y(limit) - 2
            pen.text(frame.left - 4, y, scale.ticks[limit], 6.5, _TARGET_EDGE, align=RIGHT)


def _draw_day(pen: Pen, plot: _Plot, day: DayTile, scale: Scale) -> None:
    frame, (lowest, highest) = plot.box, scale.target
    pen.box(frame, "#f6f8fa")
    pen.box(plot.strip(lowest, highest), "#d5ecdf")
    pen.line([plot.x(_DAY_MINUTES / 2)] * 2, (frame.bottom, frame.top), width=0.4)
    pen.text(frame.left, frame.top + 2.5, day.label, 6.5, MUTED)
    pen.text(frame.left + text_width(day.label, 6.5) + 3, frame.top + 2.5, day.note, 6.5, bold=True)
    for line, (label, amount) in enumerate(day.amounts, 1):
        y = frame.bottom - line * _AMOUNT_HEIGHT
        pen.text(frame.left, y, label, 5.5, MUTED)
        pen.text(frame.right - 2, y, amount, 5.5, align=RIGHT)
    for minutes, glucose in day.lines:
        _fill_beyond(pen, plot, minutes, glucose - highest, highest, "high")
        _fill_beyond(pen, plot, minutes, glucose - lowest, lowest, "low")
        _draw_line(pen, plot, minutes, glucose, INK, 0.55)


def _fill_beyond(
    pen: Pen, plot: _Plot, minutes: Values, excess: Values, limit: float, band: str
) -> None:
    """Between the trace and a limit, from where it crosses to where it crosses back."""

    def crossing(beyond: int, within: int) -> float:
        if not 0 <= within < len(minutes):
            return float(minutes[beyond])
        share = excess[beyond] / (excess[beyond] - excess[within])
        return float(minutes[beyond] + share * (minutes[within] - minutes[beyond]))

    for run in _runs(excess > 0 if band == "high" else excess < 0):
        ends = crossing(run.start, run.start - 1), crossing(run.stop - 1, run.stop)
        xs, ys = np.r_[ends[0], minutes[run], ends[1]], np.r_[0, excess[run], 0] + limit
        pen.area(plot.x(xs).tolist(), plot.y(ys).tolist(), BAND_COLOURS[band])


def _draw_line(
    pen: Pen, plot: _Plot, minutes: Values, glucose: Values, colour: str, width: float
) -> None:
    if len(minutes) == 1:
        pen.dot(plot.x(minutes[0]), plot.y(glucose[0]), max(width * 0.6, 0.6), colour)
    else:
        pen.line(plot.x(minutes).tolist(), plot.y(glucose).tolist(), colour, width)


def _draw_axes(pen: Pen, plot: _Plot, scale: Scale) -> None:
    frame = plot.box
    for hour in range(0, 25, 3):
        pen.line([plot.x(hour * 60)] * 2, (frame.bottom, frame.top))
        pen.text(plot.x(hour * 60), frame.bottom - 11, f"{hour:02}:00", 7.5, MUTED, align=CENTRE)
    for level in (0, plot.top):
        pen.line((frame.left, frame.right), [plot.y(level)] * 2)
    labelled = [plot.y(limit) for limit in scale.target]
    for level, label in scale.ticks.items():
        y, is_limit = plot.y(level), level in scale.target
        if level <= plot.top:
            pen.line((frame.left, frame.right), (y, y))
            if is_limit or min(abs(y - other) for other in labelled) >= _LABEL_HEIGHT - 1.5:
                colour = _TARGET_EDGE if is_limit else MUTED
                pen.text(frame.left - 4, y - 2.5, label, 7.5, colour, bold=is_limit, align=RIGHT)


def _name_percentiles(pen: Pen, plot: _Plot, curves: dict[int, Values]) -> None:
    """Beside the ends of the curves, moved apart from the median where they would collide."""
    ends = {p: plot.y(curve[-1]) for p, curve in curves.items() if not np.isnan(curve[-1])}
    for outer, inner, away in ((75, 50, 1), (95, 75, 1), (25, 50, -1), (5, 25, -1)):
        if outer in ends:
            ends[outer] = ends[inner] + away * max(abs(ends[outer] - ends[inner]), _LABEL_HEIGHT)
    for percentile, y in ends.items():
        colour = _MEDIAN_COLOUR if percentile == 50 else MUTED
        pen.text(plot.box.right + 4, y - 2.5, f"{percentile}%", 7.5, colour, bold=percentile == 50)


def _beside_axis(box: Box, margin: float) -> Box:
    return box._replace(left=box.left + _AXIS_WIDTH, width=box.width - _AXIS_WIDTH - margin)


def _top(scale: Scale, series: Sequence[Values]) -> float:
    return max(scale.top, float(np.nanmax(np.concatenate([[0], *series]))) * 1.03)


def _known_runs(curve: Values) -> list[slice]:
    return _runs(~np.isnan(curve))


def _runs(is_in: NDArray[np.bool_]) -> list[slice]:
    edges = np.flatnonzero(np.diff(is_in, prepend=False, append=False))
    return [slice(start, stop) for start, stop in edges.reshape(-1, 2)]
