"""The glucose bands can be told apart with each kind of colour blindness."""

import re
from importlib.resources import files
from itertools import combinations

import numpy as np
import pytest

BANDS = ("very-low", "low", "in-range", "high", "very-high")
# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
VISIONS = {
    "typical": np.eye(3),
    "protan": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deutan": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritan": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])
# About 2 is just noticeable.
CLEARLY_DIFFERENT = 12


def as_seen(colour, vision):
    """In CIELAB."""
    rgb = np.array(list(bytes.fromhex(colour))) / 255
    linear = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    xyz = TO_XYZ @ np.clip(np.array(vision) @ linear, 0, 1) / TO_XYZ.sum(axis=1)
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116)
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


@pytest.mark.parametrize("vision", VISIONS)
def test_every_two_bands_differ_clearly_in_both_themes(vision):
    css = files("glycast.api.web").joinpath("static/style/theme.css").read_text()
    themes = list(zip(*(re.findall(rf"--{band}: #(\w+)", css) for band in BANDS), strict=True))
    assert len(themes) == 2
    for first, second in (pair for theme in themes for pair in combinations(theme, 2)):
        seen = as_seen(first, VISIONS[vision]) - as_seen(second, VISIONS[vision])
        assert np.linalg.norm(seen) > CLEARLY_DIFFERENT, (first, second)
