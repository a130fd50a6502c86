"""What has been measured, and its table."""

import traceback
from collections import defaultdict
from contextlib import contextmanager
from dataclasses import dataclass, field
from statistics import median

SIZES = ("small", "usual", "large")
DATABASES = ("SQLite", "PostgreSQL")


@dataclass
class Figure:
    amount: int | None = None
    amount_unit: str = ""
    seconds: list[float] = field(default_factory=list)
    peak_mb: float = 0

    @property
    def ms(self):
        """The median. Of several rounds, the first only warms up."""
        return 1000 * median(self.seconds[1:] or self.seconds) if self.seconds else None


class Figures:
    def __init__(self):
        # By name, then by database and size. A peer stands in the place of a database.
        self.by_name = defaultdict(lambda: defaultdict(Figure))
        self.failures = []

    @contextmanager
    def guard(self, what):
        """A failure costs only what comes after it in the block."""
        try:
            yield
        except Exception as error:
            traceback.print_exc()
            self.failures.append(f"{what}: {error!r:.300}")

    def table(self):
        times = (f"{database}, ms" for database in DATABASES)
        rows = (_row(name, figures) for name, figures in self.by_name.items())
        return markdown(["what", "input", *times, "growth", "peak MB"], rows)


def number(value):
    if value is None:
        return "-"
    return f"{value:,.0f}" if value >= 10 else f"{value:.{1 if value >= 1 else 2}f}"


def markdown(headings, rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in (headings, ["---"] * len(headings), *rows))


def _row(name, figures):
    ours = {key: figure for key, figure in figures.items() if key[0] in DATABASES}
    by_size = {size: figure for (_, size), figure in ours.items() if figure.amount}
    amounts = " / ".join(f"{by_size[size].amount:,}" for size in SIZES if size in by_size)
    unit = next((figure.amount_unit for figure in by_size.values()), "")
    times = [[ours[d, size].ms for size in SIZES if (d, size) in ours] for d in DATABASES]
    growths = [f"{ms[-1] / ms[-2]:.1f}x" for ms in times if len(ms) > 1 and ms[-1]]
    # At scale one worker holds every model, so the first database's memory tells more.
    peak_mb = max(
        (f.peak_mb for key, f in ours.items() if key[0] == next(iter(ours))[0]), default=0
    )
    cells = (" / ".join(map(number, ms)) for ms in times)
    return [name, f"{amounts} {unit}".strip(), *cells, ", ".join(growths), number(peak_mb or None)]
