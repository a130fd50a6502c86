"""The page's layout."""

import threading
from collections.abc import Sequence
from io import BytesIO
from typing import Any

from reportlab.lib.pagesizes import A4, LETTER
from reportlab.pdfgen.canvas import Canvas

from glycast.formats.agp_pdf.charts import amounts_height, draw_days, draw_profile
from glycast.formats.agp_pdf.pen import (
    ALARM,
    BAND_COLOURS,
    INK,
    MUTED,
    RIGHT,
    RULE,
    Box,
    Pen,
    first_face,
    shortened,
    text_width,
)
from glycast.formats.agp_pdf.sheet import Paper, Sheet, Table

_TITLE = "Ambulatory glucose profile"
_SIZES = {Paper.A4: A4, Paper.LETTER: LETTER}
_MARGIN, _GUTTER = 36, 26
_HEADING_HEIGHT, _UPPER_TABLES_HEIGHT, _LOWER_TABLES_HEIGHT, _DAYS_HEIGHT = 15, 100, 84, 156
_BAR_WIDTH = 26
# So that a single low reading in a fortnight still shows.
_THINNEST_BAND = 1.2

# ReportLab's fonts hold state while they are written out.
_one_at_a_time = threading.Lock()


def render(sheet: Sheet, paper: Paper) -> bytes:
    file, (width, height) = BytesIO(), _SIZES[paper]
    with _one_at_a_time:
        # Otherwise the file names Helvetica, which is not embedded. The stub's type is wrong.
        face: Any = first_face()
        canvas = Canvas(file, (width, height), initialFontName=face, lang="en")
        canvas.setTitle(f"{_TITLE}: {sheet.name}, {sheet.dates}")
        canvas.setAuthor("Glycast")
        canvas.setCreator("Glycast")
        canvas.setSubject("Continuous glucose monitoring")
        page = Box(_MARGIN, _MARGIN - 8, width - 2 * _MARGIN, height - 2 * _MARGIN + 8)
        _draw(Pen(canvas), page, sheet)
        canvas.save()
    return file.getvalue()


def _draw(pen: Pen, page: Box, sheet: Sheet) -> None:
    y = _draw_tables(pen, page, _draw_header(pen, page, sheet), sheet)
    for line, text in enumerate(reversed(sheet.footer)):
        pen.text(page.left, page.bottom + 9 * line, text, 6.5, MUTED)
    height = _DAYS_HEIGHT + amounts_height(sheet.days)
    days = page._replace(bottom=page.bottom + 9 * len(sheet.footer) + 8, height=height)
    days_heading = days.top + _HEADING_HEIGHT + 1
    legend = "Midnight to midnight, with each day's time in range"
    _draw_heading(pen, page, days_heading, (sheet.days_title, legend), (1,))
    draw_days(pen, days, sheet.days, sheet.scale)
    title = f"Glucose by time of day, {sheet.scale.unit}"
    _draw_heading(pen, page, y, (title, sheet.profile_note), (1,))
    bottom = days_heading + 10
    draw_profile(pen, page._replace(bottom=bottom, height=y - _HEADING_HEIGHT - 9 - bottom), sheet)


def _draw_header(pen: Pen, page: Box, sheet: Sheet) -> float:
    """Gives the height at which the rest of the page begins."""
    y = page.top - 7
    pen.text(page.left, y, f"{_TITLE} (AGP)", 9, MUTED, bold=True)
    pen.text(page.right, y, sheet.patient_id, 7, MUTED, align=RIGHT)
    room = page.width - text_width(sheet.dates, 11, bold=True) - _GUTTER
    size = max(min(17, 17 * room / (text_width(sheet.name, 17, bold=True) + 1)), 9)
    pen.text(page.left, y - 21, shortened(sheet.name, room, size, bold=True), size, bold=True)
    pen.text(page.right, y - 21, sheet.dates, 11, bold=True, align=RIGHT)
    room = page.width - text_width(sheet.period_note, 8) - _GUTTER
    pen.text(page.left, y - 34, shortened(sheet.details, room, 8), 8, MUTED)
    pen.text(page.right, y - 34, sheet.period_note, 8, MUTED, align=RIGHT)
    if not sheet.caution:
        return y - 48
    pen.box(page._replace(bottom=y - 61, height=18), "#fff3d1")
    pen.text(page.left + 7, y - 55, sheet.caution, 8, "#5c4200", bold=True)
    return y - 69


def _draw_tables(pen: Pen, page: Box, y: float, sheet: Sheet) -> float:
    left = page._replace(width=(page.width - _GUTTER) * 0.54)
    right = page._replace(left=left.right + _GUTTER, width=page.width - left.width - _GUTTER)
    y -= _HEADING_HEIGHT + _UPPER_TABLES_HEIGHT
    _draw_ranges(pen, left._replace(bottom=y, height=_UPPER_TABLES_HEIGHT), sheet)
    _draw_table(pen, right._replace(bottom=y, height=_UPPER_TABLES_HEIGHT), sheet.statistics, (1,))
    y -= 10 + _HEADING_HEIGHT + _LOWER_TABLES_HEIGHT
    lower = {"bottom": y, "height": _LOWER_TABLES_HEIGHT}
    _draw_table(pen, left._replace(**lower), sheet.goals, (0.6, 0.79, 1))
    _draw_table(pen, right._replace(**lower), sheet.episodes, (0.75, 1))
    if sheet.average_day:
        y -= _HEADING_HEIGHT + 4
        pen.text(page.left, y + 4, "An average day", 9.5, bold=True)
        pen.text(page.right, y + 4, " · ".join(sheet.average_day), 7.5, align=RIGHT)
        pen.line((page.left, page.right), (y, y), RULE, 0.7)
    return y - 10


def _draw_ranges(pen: Pen, box: Box, sheet: Sheet) -> None:
    columns = (0.6, 0.79, 1)
    _draw_table(pen, box, sheet.ranges, columns, indent=_BAR_WIDTH + 10, text_indent=11, strong=1)
    bar = Box(box.left, box.bottom, _BAR_WIDTH, box.height - 4)
    pen.box(bar, "#eef1f4")
    shown = {name: percent for name, percent in sheet.band_percents.items() if percent}
    y, scale = bar.top, (bar.height - _THINNEST_BAND * len(shown)) / 100
    for name, percent in shown.items():
        height = _THINNEST_BAND + percent * scale
        pen.box(Box(bar.left, y := y - height, bar.width, height), BAND_COLOURS[name])
    row_height = box.height / len(sheet.band_percents)
    for row, name in enumerate(sheet.band_percents):
        middle = box.top - (row + 0.5) * row_height
        pen.box(Box(bar.right + 10, middle - 3.5, 7, 7), BAND_COLOURS[name])


def _draw_table(
    pen: Pen,
    box: Box,
    table: Table,
    columns: Sequence[float],
    indent: float = 0,
    text_indent: float = 0,
    strong: int = 0,
) -> None:
    """`columns` are the right edges of all but the first, as shares of the width."""
    _draw_heading(pen, box, box.top + _HEADING_HEIGHT, table.heading, columns)
    row_height = box.height / len(table.rows)
    for index, ((label, *cells), is_marked) in enumerate(table.rows):
        y = box.top - (index + 0.5) * row_height - 2.8
        if index:
            pen.line((box.left + indent, box.right), [box.top - index * row_height] * 2, RULE, 0.35)
        pen.text(box.left + indent + text_indent, y, label)
        for column, (share, cell) in enumerate(zip(columns, cells, strict=True)):
            is_alarm = is_marked and column == len(cells) - 1
            colour, bold = ALARM if is_alarm else INK, is_alarm or column == strong
            pen.text(box.left + share * box.width, y, cell, 8, colour, bold=bold, align=RIGHT)


def _draw_heading(
    pen: Pen, box: Box, top: float, heading: Sequence[str], columns: Sequence[float]
) -> None:
    y = top - _HEADING_HEIGHT
    pen.text(box.left, y + 4, heading[0], 9.5, bold=True)
    for share, label in zip(columns, heading[1:], strict=True):
        pen.text(box.left + share * box.width, y + 4, label, 7, MUTED, align=RIGHT)
    pen.line((box.left, box.right), (y, y), INK, 0.7)
