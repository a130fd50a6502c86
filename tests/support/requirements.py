"""What some tests need beyond Python: skipped where it is missing, except in CI."""

import os
import shutil

import pytest


def unavailable(what):
    if os.environ.get("CI"):
        pytest.fail(f"CI must provide {what}")
    pytest.skip(f"needs {what}")


def require_program(name):
    return shutil.which(name) or unavailable(f"the program {name}")
