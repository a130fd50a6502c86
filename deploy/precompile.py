"""Imports all of Glycast once, so that Python compiles the modules that it uses and no others."""

import importlib
import pkgutil
import sys
from contextlib import suppress

import glycast

# Importing these would run them.
PROGRAMS = (".__main__", ".migrations.env", ".workers.celery")

sys.dont_write_bytecode = False
for module in pkgutil.walk_packages(glycast.__path__, "glycast."):
    # A few need an extra that may not be installed.
    with suppress(ModuleNotFoundError):
        if not module.name.endswith(PROGRAMS):
            importlib.import_module(module.name)
