"""Glycast away from its checkout."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.end_to_end.test_main_job import check_main_job
from tests.support.requirements import require_program

pytestmark = pytest.mark.training

CHECKOUT = Path(__file__).parents[2]
PIP = [sys.executable, "-m", "pip", "--quiet"]


def wheel(folder):
    subprocess.run([*PIP, "wheel", "--no-deps", "--wheel-dir", folder, CHECKOUT], check=True)
    return next(folder.glob("glycast-*.whl"))


def git_url(folder):
    """A repository of the files as they are now, so that uncommitted work is what gets tested."""
    git = [require_program("git"), "-C", folder, "-c", "user.name=t", "-c", "user.email=t@t"]
    shutil.copytree(CHECKOUT / "glycast", folder / "glycast")
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(CHECKOUT / name, folder)
    for step in (["init"], ["add", "."], ["commit", "-m", "All"]):
        subprocess.run([*git, *step], check=True, capture_output=True)
    return f"git+{folder.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_it_installs_and_runs_with_all_its_files(embedded, tmp_path, source, request):
    target = tmp_path / "installed"
    requirement = source(tmp_path / "source")
    subprocess.run([*PIP, "install", "--no-deps", "--target", target, requirement], check=True)

    def files(root):
        found = (root / "glycast").rglob("*")
        return {f.relative_to(root) for f in found if f.is_file() and f.suffix != ".pyc"}

    assert files(target) == files(CHECKOUT)
    embedded.env["PYTHONPATH"] = str(target)
    where = [sys.executable, "-P", "-c", "import glycast; print(glycast.__file__)"]
    assert str(target) in subprocess.check_output(where, env=embedded.env, text=True)
    check_main_job(embedded, embedded.start().add_user(), request.getfixturevalue("shared_data"))
