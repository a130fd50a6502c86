"""Every table, for the work that must miss none: backup, export and drafting migrations."""

import importlib
import pkgutil

from sqlalchemy import MetaData

from glycast import storage
from glycast.storage.engine.schema import metadata


def all_metadata() -> MetaData:
    """Tables are defined beside their queries, so every storage module must be loaded."""
    for module in pkgutil.walk_packages(storage.__path__, f"{storage.__name__}."):
        importlib.import_module(module.name)
    return metadata
