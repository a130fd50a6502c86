"""Times every feature through the interfaces that users call. See docs/speed.md."""

import sys
from pathlib import Path
from types import SimpleNamespace

import click

from benchmarks.speed import (
    accounts,
    alerts,
    clinic,
    commands,
    files,
    jobs,
    loops,
    nightscout,
    packets,
    records,
    reports,
)
from benchmarks.speed.figures import DATABASES, SIZES, Figures
from benchmarks.speed.site import running_site
from benchmarks.speed.targets import table_of_targets
from benchmarks.speed.timing import Run

# In this order: the first two have targets for memory, which the API keeps once a feature has
# loaded its libraries, and the clinic makes the database large.
FEATURES = {
    "nightscout": nightscout.readings,
    "imports": files.imports,
    "treatments": nightscout.treatments,
    "loops": loops.loops,
    "starting": commands.starting,
    "forecasts": jobs.forecasts,
    "alerts": jobs.alerts,
    "push": alerts.push,
    "entries": records.entries,
    "lists": records.lists,
    "reports": reports.reports,
    "targets": reports.targets,
    "fhir": reports.fhir,
    "accounts": accounts.accounts,
    "pages": accounts.pages,
    "meals": jobs.meals,
    "speech": jobs.speech,
    "photos": packets.photos,
    "motion": jobs.motion,
    "activity": reports.activity,
    "archives": commands.archives,
    "evaluate": commands.evaluate,
    "clinic": clinic.clinic,
    "load": clinic.load,
}
# Their time is the model's, so a second database is tried at one size only.
_MODEL_BOUND = ("meals", "photos", "speech", "motion")
_PATH = click.Path(exists=True, path_type=Path)


def _some_of(option, name, choices):
    every = {"multiple": True, "default": list(choices), "help": "Repeatable; all, if unset."}
    return click.option(option, name, type=click.Choice(choices, case_sensitive=False), **every)


@click.command(help=__doc__)
@click.argument("records", type=_PATH)
@_some_of("--feature", "features", FEATURES)
@_some_of("--size", "sizes", SIZES)
@_some_of("--database", "databases", DATABASES)
@click.option("--seconds", default=0.1, show_default=True, help="Spent repeating each request.")
@click.option("--food-table", default="book", show_default=True, help="Or USDA's zip.")
@click.option("--speech-model", help="Instead of the default one.")
@click.option("--nightscout", nargs=2, metavar="URL SECRET", help="A site that holds no readings.")
@click.option("--nightscout-pid", "pids", type=int, multiple=True, help="Its own and MongoDB's.")
@click.option("--keras-python", type=_PATH, help="A Python that has tensorflow-cpu.")
@click.option("--iglu", is_flag=True, help="Compare with iglu-python, which must be installed.")
@click.option("--stock-whisper", is_flag=True, help="Compare with whisper.transcribe.")
def main(**given):
    options, figures = SimpleNamespace(**given), Figures()
    sizes = [size for size in SIZES if size in options.sizes]
    try:
        for database in options.databases:
            with figures.guard(database), running_site(database, options) as site:
                for feature in filter(options.features.__contains__, FEATURES):
                    is_repeat = feature in _MODEL_BOUND and database != options.databases[0]
                    for size in sizes[:1] if is_repeat else sizes:
                        with Run(site, feature, size, options, figures) as run:
                            FEATURES[feature](run)
    finally:
        click.echo(f"{table_of_targets(figures)}\n\n{figures.table()}")
    for failure in figures.failures:
        click.echo(f"FAILED: {failure}")
    sys.exit(bool(figures.failures))


if __name__ == "__main__":
    main()
