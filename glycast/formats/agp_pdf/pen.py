"""Text and shapes on the page, in its colours."""

import unicodedata
from collections.abc import Iterable
from functools import cache
from io import BytesIO
from itertools import groupby
from typing import NamedTuple

import pymupdf_fonts
from arabic_reshaper import reshape
from bidi import get_display
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas
from reportlab.pdfgen.pathobject import PDFPathObject

INK, MUTED, RULE, ALARM = "#17212b", "#5a6672", "#d5dbe1", "#a31621"
# The consensus hues, in lightnesses that stay apart in grey and for colour-blind readers.
BAND_COLOURS = {
    "very_high": "#e07b00",
    "high": "#ffd166",
    "in_range": "#1fa372",
    "low": "#e5484d",
    "very_low": "#6e0b14",
}
LEFT, CENTRE, RIGHT = 0.0, 0.5, 1.0

_REGULAR, _BOLD = "figo", "figbo"
# FiraGO has no East Asian scripts. Readers bring these standard faces, so none is embedded.
_FALLBACKS = {"gbk": "STSong-Light", "cp932": "HeiseiKakuGo-W5", "euc_kr": "HYGothic-Medium"}


class Box(NamedTuple):
    left: float
    bottom: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def top(self) -> float:
        return self.bottom + self.height


class Pen:
    def __init__(self, canvas: Canvas) -> None:
        self._canvas = canvas
        canvas.setLineJoin(1)

    def text(
        self,
        x: float,
        y: float,
        text: str,
        size: float = 8,
        colour: str = INK,
        *,
        bold: bool = False,
        align: float = LEFT,
    ) -> None:
        x -= align * text_width(text, size, bold)
        self._canvas.setFillColor(colour)
        for face, run in _runs(text, bold):
            self._canvas.setFont(face, size)
            self._canvas.drawString(x, y, run)
            x += pdfmetrics.stringWidth(run, face, size)

    def box(self, box: Box, colour: str) -> None:
        self._canvas.setFillColor(colour)
        self._canvas.rect(*box, stroke=0, fill=1)

    def line(
        self, xs: Iterable[float], ys: Iterable[float], colour: str = RULE, width: float = 0.5
    ) -> None:
        self._canvas.setStrokeColor(colour)
        self._canvas.setLineWidth(width)
        self._canvas.drawPath(self._path(xs, ys))

    def area(self, xs: Iterable[float], ys: Iterable[float], colour: str) -> None:
        self._canvas.setFillColor(colour)
        self._canvas.drawPath(self._path(xs, ys), stroke=0, fill=1)

    def dot(self, x: float, y: float, radius: float, colour: str) -> None:
        self._canvas.setFillColor(colour)
        self._canvas.circle(x, y, radius, stroke=0, fill=1)

    def _path(self, xs: Iterable[float], ys: Iterable[float]) -> PDFPathObject:
        path, (first, *others) = self._canvas.beginPath(), zip(xs, ys, strict=True)
        path.moveTo(*first)
        for point in others:
            path.lineTo(*point)
        return path


def text_width(text: str, size: float, bold: bool = False) -> float:
    return sum(pdfmetrics.stringWidth(run, face, size) for face, run in _runs(text, bold))


def shortened(text: str, width: float, size: float, bold: bool = False) -> str:
    while text_width(text, size, bold) > width:
        text = text[:-2] + "…"
    return text


def first_face() -> str:
    return str(_embedded(_REGULAR).fontName)


def _runs(text: str, bold: bool) -> list[tuple[str, str]]:
    """The text in the order that it is drawn, cut wherever the face changes."""
    text = " ".join(unicodedata.normalize("NFC", text).split())
    text = "".join(c for c in text if not unicodedata.category(c).startswith("C"))
    if any(unicodedata.bidirectional(c) in ("R", "AL") for c in text):
        text = get_display(reshape(text))
    font = _embedded(_BOLD if bold else _REGULAR)
    faced = (_with_face(character, font) for character in text)
    return [(face, "".join(c for _, c in run)) for face, run in groupby(faced, lambda f: f[0])]


def _with_face(character: str, font: TTFont) -> tuple[str, str]:
    if ord(character) in font.face.charToGlyph:
        return font.fontName, character
    for encoding, face in _FALLBACKS.items():
        if character.encode(encoding, "ignore"):
            return _standard(face), character
    return font.fontName, "?"


@cache
def _embedded(name: str) -> TTFont:
    font = TTFont(name, BytesIO(pymupdf_fonts.myfont(name)))
    pdfmetrics.registerFont(font)
    return font


@cache
def _standard(name: str) -> str:
    pdfmetrics.registerFont(UnicodeCIDFont(name))
    return name
