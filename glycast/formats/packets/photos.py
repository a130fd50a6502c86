"""Taking in a photo: upright, of a bounded size, and with nothing left but its pixels."""

import io
import warnings

import numpy as np
from pi_heif import register_heif_opener
from PIL import Image, ImageFilter, ImageOps

from glycast.domain.errors import InvalidInputError, TooLargeError

MAX_PHOTO_BYTES = 30 * 2**20
# A plain JPEG is decoded at a fraction of its size. Any other image is held whole.
MAX_JPEG_PIXELS = 120_000_000
MAX_OTHER_PIXELS = 25_000_000
# A photo is read at the first size, and then kept at the second.
_READ_SIDE, _KEPT_SIDE = 2000, 1280

_FORMATS = ("JPEG", "PNG", "WEBP", "HEIF")
_BROKEN = "The photo is damaged, or is not a JPEG, PNG, WebP or HEIC picture."
_TOO_LARGE = "The photo is too large. Send one of at most 30 MB and 25 megapixels."
_SHARPNESS_SIDE = 800
# A sharp edge loses over half of its steepness when it is blurred a little; a blurred one, little.
_LEAST_SHARPNESS = 1.25
_LEAST_EDGE_STEP = 2

register_heif_opener(thumbnails=False)


def cleaned(photo: bytes) -> bytes:
    """A new JPEG of the pixels alone, so no location, date or camera survives."""
    if len(photo) > MAX_PHOTO_BYTES:
        raise TooLargeError(_TOO_LARGE)
    try:
        with warnings.catch_warnings(action="ignore"):
            image = _decoded(photo)
    except Image.DecompressionBombError:
        raise TooLargeError(_TOO_LARGE) from None
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError):
        raise InvalidInputError(_BROKEN) from None
    pixels, jpeg = Image.new("RGB", image.size, "white"), io.BytesIO()
    pixels.paste(image, mask=image.getchannel("A") if image.mode == "RGBA" else None)
    pixels.save(jpeg, "JPEG", quality=90)
    return jpeg.getvalue()


def _decoded(photo: bytes) -> Image.Image:
    image: Image.Image = Image.open(io.BytesIO(photo), formats=_FORMATS)
    is_plain_jpeg = image.format in ("JPEG", "MPO") and not image.info.get("progressive")
    if image.width * image.height > (MAX_JPEG_PIXELS if is_plain_jpeg else MAX_OTHER_PIXELS):
        raise TooLargeError(_TOO_LARGE)
    shrinkage = min(1, _READ_SIDE / max(image.size))
    image.draft("RGB", (round(image.width * shrinkage) or 1, round(image.height * shrinkage) or 1))
    if image.mode not in ("RGB", "RGBA", "L"):
        image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    image.thumbnail((_READ_SIDE, _READ_SIDE))
    return ImageOps.exif_transpose(image)


def opened(jpeg: bytes) -> Image.Image:
    """A photo that `cleaned` gave."""
    return Image.open(io.BytesIO(jpeg), formats=["JPEG"]).convert("RGB")


def for_keeping(jpeg: bytes) -> bytes:
    image, smaller = opened(jpeg), io.BytesIO()
    image.thumbnail((_KEPT_SIDE, _KEPT_SIDE))
    image.save(smaller, "JPEG", quality=80)
    return smaller.getvalue()


def is_blurred(image: Image.Image) -> bool:
    grey = image.convert("L")
    grey.thumbnail((_SHARPNESS_SIDE, _SHARPNESS_SIDE))
    steepest, once_blurred = map(_steepest_edges, (grey, grey.filter(ImageFilter.GaussianBlur(2))))
    return steepest >= _LEAST_EDGE_STEP and steepest < _LEAST_SHARPNESS * once_blurred


def _steepest_edges(grey: Image.Image) -> float:
    pixels = np.asarray(grey, np.float32)
    if min(pixels.shape) < 2:
        return 0
    return float(np.percentile(np.hypot(*np.gradient(pixels)), 99.8))
