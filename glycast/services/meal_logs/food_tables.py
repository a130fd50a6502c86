"""The food table that this process serves."""

import logging
import math
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from glycast.domain.errors import InvalidInputError
from glycast.domain.time import HOUR
from glycast.nlp.foods.choices import BOOK, FNDDS
from glycast.settings import Settings

if TYPE_CHECKING:
    from glycast.nlp.foods.table import FoodTable

_RETRY_DOWNLOAD_SECONDS = HOUR

logger = logging.getLogger(__name__)


@dataclass(slots=True)
class _Loaded:
    table: "FoodTable"
    # The size and time of the file that it was read from, if there was one.
    stamp: tuple[int, int] | None
    download_due: float = -math.inf


_loading = threading.Lock()
_loaded: dict[Path, _Loaded] = {}


def food_table(settings: Settings) -> "FoodTable":
    """Never fails or waits for USDA: the book serves alone until there is a file to read."""
    from glycast.nlp.foods.loading import FNDDS_FILE, download_fndds

    path = (settings.food_table or settings.data_dir / FNDDS_FILE).expanduser()
    with _loading:
        stamp = _stamp(path)
        if path not in _loaded or _loaded[path].stamp != stamp:
            _loaded[path] = _Loaded(_read(settings), stamp)
        loaded = _loaded[path]
        is_lacking = settings.food_table is None and loaded.table.name != FNDDS
        if is_lacking and loaded.download_due < time.monotonic():
            loaded.download_due = time.monotonic() + _RETRY_DOWNLOAD_SECONDS
            threading.Thread(target=download_fndds, args=[settings.data_dir], daemon=True).start()
        return loaded.table


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns


def _read(settings: Settings) -> "FoodTable":
    from glycast.nlp.foods.loading import load_food_table

    try:
        return load_food_table(settings.food_table, settings.data_dir)
    except InvalidInputError as error:
        logger.error("Using the book of dishes alone. GLYCAST_FOOD_TABLE: %s", error)
        return load_food_table(Path(BOOK), settings.data_dir)
