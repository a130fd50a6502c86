"""The text in a photo, read on this machine by RapidOCR with the models that come with it."""

import math
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from glycast.formats.packets.printed import Printed

_SIDE = 1440
# Named, so that the library never goes looking for a download.
_MODELS = {
    "Det": "PP-OCRv6_det_small.onnx",
    "Rec": "PP-OCRv6_rec_small.onnx",
    "Cls": "ch_ppocr_mobile_v2.0_cls_mobile.onnx",
}


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    folder = files("rapidocr") / "models"
    return RapidOCR(
        params={
            **{f"{step}.model_path": str(folder / name) for step, name in _MODELS.items()},
            # It turns single lines over, often wrongly. We turn the whole photo instead.
            "Global.use_cls": False,
            "Global.log_level": "critical",
            "Det.limit_type": "max",
            "Det.limit_side_len": _SIDE,
            # Widening what it finds would join the close lines of a small table.
            "Det.use_dilation": False,
            "Det.box_thresh": 0.4,
            "EngineConfig.onnxruntime.intra_op_num_threads": 1,
        }
    )


def read_text(image: Image.Image) -> list[Printed]:
    """Each run of text, with its place in the image's own pixels."""
    resized = ImageOps.contain(image, (_SIDE, _SIDE), Image.Resampling.BICUBIC)
    if min(resized.size) < 32:
        return []
    found = _engine()(resized)
    if not getattr(found, "txts", None):
        return []
    corners = np.asarray(found.boxes, np.float64) * image.width / resized.width
    return list(map(_printed, found.txts, corners, found.scores))


def _printed(text: str, corners: Any, confidence: float) -> Printed:
    """The corners run clockwise from the top left."""
    (x, y), (across, rise) = corners.mean(axis=0), corners[1] - corners[0]
    width, height = math.hypot(across, rise), math.dist(corners[0], corners[3])
    return Printed(text, float(x), float(y), width, height, math.atan2(rise, across), confidence)
