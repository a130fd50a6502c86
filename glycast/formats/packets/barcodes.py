"""The barcode of a product, in a photo or typed as digits."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from PIL.Image import Image

# As one run, or in the groups in which EAN-13 and UPC-A print them.
_DIGITS = re.compile(
    r"(?:\b(?:barcode|bar code|ean|upc|strichcode|code[- ]barres?|c[oó]digo de barras|cod de bare)"
    r"\W{0,3})?(?<![\d.,])(\d \d{6} \d{6}|\d \d{5} \d{5} \d|\d{12,14}|\d{8})(?![.,]?\d)",
    re.IGNORECASE | re.ASCII,
)


class TypedBarcodes(NamedTuple):
    codes: list[str]
    # The text without them.
    rest: str


def typed_in(text: str) -> TypedBarcodes:
    """Eight digits can be a date, so those count only if their check digit is right."""
    codes = []

    def take(found: re.Match[str]) -> str:
        code = found[1].replace(" ", "")
        if len(code) == 8 and not is_valid(code) and found[0] == found[1] != text.strip():
            return found[0]
        codes.append(code)
        return " "

    rest = _DIGITS.sub(take, text)
    return TypedBarcodes(codes, rest.strip(" ,;:") if codes else text)


def is_valid(code: str) -> bool:
    """Whether the last digit is the one that the others call for."""
    return sum(int(digit) * (3 if at % 2 else 1) for at, digit in enumerate(code[::-1])) % 10 == 0


def shown_in(image: "Image", text: str) -> list[str]:
    """A misreading can have a right check digit. So the bars are read in several ways, and where
    those differ the digits in the photo's `text` decide.
    """
    import zxingcpp

    names = ("EAN13", "EAN8", "UPCA", "UPCE")
    formats = tuple(getattr(zxingcpp.BarcodeFormat, name) for name in names)
    binarizers = (zxingcpp.Binarizer.LocalAverage, zxingcpp.Binarizer.GlobalHistogram)
    codes = dict.fromkeys(
        barcode.text
        for view in _views(image.convert("L"))
        for binarizer in binarizers
        for barcode in zxingcpp.read_barcodes(view, formats=formats, binarizer=binarizer)
    )
    digits = re.sub(r"\D", "", text)
    return [code for code in codes if len(codes) == 1 or code[-6:-1] in digits]


def _views(grey: "Image") -> Iterator["Image"]:
    """The reader follows straight lines of pixels, so small, soft or slanting bars need help."""
    from PIL import Image, ImageFilter, ImageOps

    yield grey
    enlarged = ImageOps.contain(grey, (1600, 1600), Image.Resampling.BICUBIC)
    for radius in (3, 6):
        yield enlarged.filter(ImageFilter.UnsharpMask(radius, percent=250, threshold=0))
    for degrees in (30, 60):
        yield enlarged.rotate(degrees, Image.Resampling.BILINEAR, expand=True, fillcolor=255)
