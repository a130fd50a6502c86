"""Writes requirements.lock from pyproject.toml, with uv.

It keeps the versions that are there. Arguments go to `uv pip compile`, such as `--upgrade`.
"""

import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).parents[1]
LOCK = ROOT / "requirements.lock"
HEADER = "# Written by deploy/lock.py, and installed by deploy/install."
EXTRAS_BY_PART = {
    "service": [],
    "baselines": ["baselines"],
    "test": ["baselines", "test"],
    "lint": ["baselines", "test", "lint"],
}
# torch and Whisper ask for these, and only a GPU can use them.
FOR_A_GPU = re.compile(r"triton|nvidia-|cuda-")
# Whisper times single words with these. Only the benchmark of stock Whisper loads them.
FOR_STOCK_WHISPER = {"numba", "llvmlite"}


def resolve(output: Path, extras: list[str], *options: str) -> list[str]:
    """uv prefers the versions that its output file has already."""
    command = [sys.executable, "-m", "uv", "pip", "compile", "pyproject.toml", "--quiet"]
    command += ["--universal", "--python-version=3.11", "--no-header", "--no-annotate"]
    command += [f"--output-file={output}", *(f"--extra={extra}" for extra in extras), *options]
    subprocess.run(command, cwd=ROOT, check=True)
    return [line for line in output.read_text().splitlines() if not FOR_A_GPU.match(line)]


def main(options: list[str]) -> None:
    lines = [HEADER]
    with TemporaryDirectory() as folder:
        everything, part_alone = Path(folder, "everything.txt"), Path(folder, "part.txt")
        everything.write_text(LOCK.read_text())
        pins = resolve(everything, EXTRAS_BY_PART["lint"], *options)
        for part, extras in EXTRAS_BY_PART.items():
            needed = resolve(part_alone, extras, f"--constraints={everything}")
            names = {line.partition("==")[0] for line in needed}
            names -= set() if "test" in extras else FOR_STOCK_WHISPER
            lines += [pin for pin in pins if pin.partition("==")[0] in names and pin not in lines]
            lines.append(f"# End of {part}")
    LOCK.write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main(sys.argv[1:])
