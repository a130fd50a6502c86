"""requirements.lock is what every install takes, so it must be whole and hold only versions."""

import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

CHECKOUT = Path(__file__).parents[2]
LOCK = (CHECKOUT / "requirements.lock").read_text()
PROJECT = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]


def pins(part):
    lines = LOCK.partition(f"# End of {part}")[0].splitlines()
    locked = (Requirement(line) for line in lines if not line.startswith("#"))
    return {pin.name: pin for pin in locked if not pin.marker or pin.marker.evaluate()}


@pytest.mark.parametrize("part", ["service", "baselines", "test", "lint"])
def test_the_lock_has_a_version_of_everything_that_the_project_asks_for(part):
    asked = map(Requirement, PROJECT["optional-dependencies"].get(part, PROJECT["dependencies"]))
    locked = {name: str(pin.specifier).removeprefix("==") for name, pin in pins(part).items()}
    unmet = [
        str(wanted)
        for wanted in asked
        if (not wanted.marker or wanted.marker.evaluate())
        and not (
            (version := locked.get(canonicalize_name(wanted.name))) and version in wanted.specifier
        )
    ]
    assert unmet == [], "run deploy/lock.py"


def test_the_locks_hold_no_address_and_nothing_for_a_gpu():
    assert "://" not in LOCK and '"resolved"' not in (CHECKOUT / "package-lock.json").read_text()
    assert [name for name in pins("lint") if name.startswith(("triton", "nvidia", "cuda"))] == []
