"""Reading the food table, and fetching USDA's part of it."""

import hashlib
import logging
from pathlib import Path

import httpx
from filelock import FileLock

from glycast.nlp.foods.choices import BOOK, BOOK_ALONE, FNDDS
from glycast.nlp.foods.table import FoodTable
from glycast.nlp.foods.usda import read_fndds

FNDDS_URL = "https://fdc.nal.usda.gov/fdc-datasets/FoodData_Central_survey_food_csv_2024-10-31.zip"
FNDDS_SHA256 = "5ccc25ec2777a8982fbb61378a42f415316173eb11e48c9a8ba4cb19f5a4f29c"
FNDDS_BYTES = 3_325_692
FNDDS_FILE = "fndds-2024-10-31.zip"

logger = logging.getLogger(__name__)


def load_food_table(path: Path | None, data_dir: Path) -> FoodTable:
    """The book with FNDDS from `path`, or else with the downloaded copy if there is a good one."""
    if path is None and _is_fndds(data_dir / FNDDS_FILE):
        path = data_dir / FNDDS_FILE
    if path is None or str(path) in BOOK_ALONE:
        return FoodTable(BOOK, ())
    return FoodTable(FNDDS, read_fndds(path.expanduser()))


def download_fndds(data_dir: Path) -> None:
    """A failure is only logged, since the book serves without it."""
    path = data_dir / FNDDS_FILE
    partial = path.with_suffix(".part")
    try:
        data_dir.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            if not _is_fndds(path):
                partial.write_bytes(_fetched())
                partial.replace(path)
    except (httpx.HTTPError, ValueError, OSError) as error:
        logger.warning("Using the book of dishes alone: FNDDS was not downloaded (%s)", error)


def _fetched() -> bytes:
    content = b""
    with httpx.stream("GET", FNDDS_URL, follow_redirects=True, timeout=30) as response:
        for chunk in response.raise_for_status().iter_bytes(1 << 18):
            content += chunk
            if len(content) > FNDDS_BYTES:
                break
    if hashlib.sha256(content).hexdigest() != FNDDS_SHA256:
        raise ValueError("its checksum is not the pinned one")
    return content


def _is_fndds(path: Path) -> bool:
    return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == FNDDS_SHA256
