"""The barcode of a product, in a photo or typed as digits."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from PIL.Image import Image

# Stands where a barcode was typed. It is of the private use area, so no keyboard has it.
MARK = "\ue000"
# As one run, or in the groups in which EAN-13 and UPC-A print them.
_DIGITS = re.compile(
    r"(?:\b(?:barcode|bar code|ean|upc|strichcode|code[- ]barres?|c[oó]digo de barras|cod de bare)"
    r"\W{0,3})?(?<![\d.,])(\d \d{6} \d{6}|\d \d{5} \d{5} \d|\d{12,14}|\d{8})(?![.,]?\d)",
    re.IGNORECASE | re.ASCII,
)


class TypedBarcodes(NamedTuple):
    codes: list[str]
    # The text with `MARK` in the place of each.
    marked: str


def typed_in(text: str) -> TypedBarcodes:
    """Eight digits can be a date, so those count only if their check digit is right."""
    codes = []

    def take(found: re.Match[str]) -> str:
        code = found[1].replace(" ", "")
        if len(code) == 8 and not normalised(code) and found[0] == found[1] != text.strip():
            return found[0]
        codes.append(code)
        return MARK

    return TypedBarcodes(codes, _DIGITS.sub(take, text.replace(MARK, "")))


def normalised(code: str) -> str | None:
    """In 8 or 13 digits, however many zeros it was given with. None if it is no barcode."""
    if len(code) == 8 and not is_valid(code) and code.startswith("0"):
        code = _expanded(code)
    digits = code.lstrip("0")
    return digits.zfill(8 if len(digits) <= 8 else 13) if digits and is_valid(code) else None


def _expanded(short: str) -> str:
    """A UPC-E code is a UPC-A code without a run of zeros, whose place its seventh digit gives."""
    body, place, check = short[:6], short[6], short[7]
    if place in "012":
        return f"{body[:3]}{place}0000{body[3:]}{check}"
    if place in "34":
        return f"{body[: int(place) + 1]}00000{body[int(place) + 1 :]}{check}"
    return f"{body}0000{place}{check}"


def is_valid(code: str) -> bool:
    """Whether the last digit is the one that the others call for."""
    return sum(int(digit) * (3 if at % 2 else 1) for at, digit in enumerate(code[::-1])) % 10 == 0


def shown_in(image: "Image", text: str) -> list[str]:
    """A misreading can have a right check digit. So the bars are read in several ways, and where
    those differ a code must be in the photo's `text` too, or be read far more often than the rest.
    """
    import zxingcpp

    formats = zxingcpp.barcode_formats_from_str("EAN13,EAN8,UPCA,UPCE")
    binarizers = (zxingcpp.Binarizer.LocalAverage, zxingcpp.Binarizer.GlobalHistogram)
    codes = Counter(
        barcode.text
        for view in _views(image.convert("L"))
        for binarizer in binarizers
        for barcode in zxingcpp.read_barcodes(view, formats=formats, binarizer=binarizer)
    )
    digits = re.sub(r"\D", "", text)
    borne_out = [
        code
        for code, times in codes.items()
        if code[1:-1] in digits or all(times >= 3 * n for c, n in codes.items() if c != code)
    ]
    return list(dict.fromkeys(filter(None, map(normalised, borne_out))))


def _views(grey: "Image") -> Iterator["Image"]:
    """The reader follows straight lines of pixels, so small, soft or slanting bars need help."""
    from PIL import Image, ImageFilter, ImageOps

    yield grey
    enlarged = ImageOps.contain(grey, (1600, 1600), Image.Resampling.BICUBIC)
    for radius in (3, 6):
        yield enlarged.filter(ImageFilter.UnsharpMask(radius, percent=250, threshold=0))
    for degrees in (30, 60):
        yield enlarged.rotate(degrees, Image.Resampling.BILINEAR, expand=True, fillcolor=255)
