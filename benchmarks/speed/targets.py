"""The speed that Glycast aims for, beside what was measured."""

from operator import attrgetter
from typing import NamedTuple

from benchmarks.speed.figures import DATABASES, markdown, number


class Target(NamedTuple):
    name: str
    size: str
    limit: float
    # "ms" and "MB" are ceilings. Any other word names a peer, which is to be `limit` times worse.
    of: str = "ms"
    # Against Nightscout, PostgreSQL may be up to twice as slow.
    postgresql_share: float = 1


_AGAINST_NIGHTSCOUT = {
    "288 a batch": 10,
    "1,000 a batch": 10,
    "singly on 8 connections": 2,
    "the latest": 2,
    "the last 24 hours": 2,
    "all of them": 5,
}
TARGETS = (
    Target("glycast --help", "small", 300),
    Target("glycast serve, until ready", "small", 3000),
    Target("glycast demo, until a first forecast", "small", 60_000),
    Target("GET {p}/forecast", "large", 3),
    Target("job train, CPU", "large", 2000),
    Target("a night's training, CPU", "usual", 5, "Keras"),
    Target("job alert, slowest under load", "large", 2000),
    Target("job train, with two workers", "usual", 1.8, "one worker"),
    Target("job draft", "large", 150),
    Target("a spoken clip, CPU", "usual", 2, "stock Whisper"),
    Target("job import, LibreView CSV", "large", 15_000),
    Target("job import, LibreView CSV", "large", 500, "MB"),
    Target("job import, Nightscout JSON", "large", 15_000),
    Target("job import, Nightscout JSON", "large", 500, "MB"),
    Target("GET /v1/patients", "large", 200),
    Target("GET /v1/patients, while all upload", "large", 200),
    Target("GET /v1/patients, just after midnight", "large", 200),
    Target("GET {p}/timeline, 14 days, by a clinician", "large", 30),
    Target("GET {p}/timeline, 14 days of a loop, by a clinician", "large", 30),
    Target("GET {p}/report, 90 days, by a clinician", "large", 50),
    Target("GET {p}/report, 90 days, by a clinician", "large", 10, "iglu-python"),
    Target("a report and its patterns, 90 days of a loop, by a clinician", "large", 100),
    Target("GET {p}/report.pdf, 90 days, by a clinician", "large", 1000),
    Target("job recognise, CPU", "large", 10_000),
    Target("GET {p}/activity-effect", "large", 1000),
    *(
        Target(f"{'POST' if n < 3 else 'GET'} {path}, {how}", "large", times, "Nightscout", 0.5)
        for path in ("/api/v1/entries", "{p}/readings")
        for n, (how, times) in enumerate(_AGAINST_NIGHTSCOUT.items())
    ),
    Target("POST /api/v1/treatments, a loop's backfill", "large", 10, "Nightscout", 0.5),
    Target("POST /api/v1/devicestatus, a loop's backfill", "large", 10, "Nightscout", 0.5),
    Target("GET /api/v2/properties, of a loop", "large", 2, "Nightscout", 0.5),
    Target("GET /api/v2/summary", "large", 2, "Nightscout", 0.5),
    Target("GET /pebble", "large", 2, "Nightscout", 0.5),
    Target("the whole service afterwards", "large", 2, "Nightscout"),
)


def table_of_targets(figures):
    rows = (_row(target, figures.by_name.get(target.name, {})) for target in TARGETS)
    return markdown(["what", "input", "target", *DATABASES], filter(None, rows))


def _row(target, figures):
    ours = [figures.get((database, target.size)) for database in DATABASES]
    if not (some := next(filter(None, ours), None)):
        return None
    in_mb, peer = target.of == "MB" or not some.seconds, figures.get((target.of, target.size))
    value_of, unit = (attrgetter("peak_mb"), "MB") if in_mb else (attrgetter("ms"), "ms")
    is_ceiling = target.of == unit
    aim = f"{target.limit:,} {unit}" if is_ceiling else f"{target.limit}x {target.of}"

    def cell(figure, share):
        value = value_of(figure)
        ratio = value_of(peer) / value if peer else None
        is_missed = value >= target.limit if is_ceiling else ratio and ratio < target.limit * share
        return f"{number(value)}{f' ({ratio:.1f}x)' if ratio else ''}{' MISSED' * bool(is_missed)}"

    shares = zip(ours, (1, target.postgresql_share), strict=True)
    return [
        target.name,
        f"{some.amount:,} {some.amount_unit}" if some.amount else "",
        aim + (f" ({number(value_of(peer))} {unit})" if peer else ""),
        *(cell(figure, share) if figure else "" for figure, share in shares),
    ]
