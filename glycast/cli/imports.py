"""Importing vendors' files from the server. It works whether or not the service runs."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from glycast.domain.entries import ENTRY_TYPES
from glycast.domain.errors import InvalidInputError
from glycast.domain.glucose import Unit
from glycast.domain.users import Role
from glycast.formats.vendors.options import DateOrder, ImportOptions

if TYPE_CHECKING:
    from glycast.domain.jobs import Job

_REJECTIONS_SHOWN = 10
_OPTIONS = {
    "date_order": " Add --date-order DMY, MDY or YMD.",
    "unit": " Add --unit mg/dL or mmol/L.",
}


def _one_of(values: type[Unit | DateOrder]) -> click.Choice[str]:
    return click.Choice([value.value for value in values], case_sensitive=False)


@click.command("import")
@click.argument("email")
@click.argument("files", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--date-order", type=_one_of(DateOrder), help="If the file does not settle it.")
@click.option("--unit", type=_one_of(Unit), help="If the file does not settle it.")
@click.option("--timezone", help="Of the device's clock.  [default: the patient's]")
@click.option("--list", "as_list", is_flag=True, help="List the patient's imports instead.")
@click.option("--undo", metavar="ID", help="Undo this import instead.")
@click.option("--move", metavar="ID", help="Move this import to --timezone instead.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
def import_files(
    email: str,
    files: tuple[Path, ...],
    date_order: str | None,
    unit: str | None,
    timezone: str | None,
    as_list: bool,
    undo: str | None,
    move: str | None,
    as_json: bool,
) -> None:
    """Import vendors' exports, or ZIPs of them, for the patient with this EMAIL."""
    from glycast.domain.time import format_time
    from glycast.services.accounts import users
    from glycast.services.imports import imports
    from glycast.services.startup import open_database
    from glycast.settings import Settings
    from glycast.workers import inline

    if bool(files) + as_list + bool(undo) + bool(move) != 1:
        raise click.UsageError("Give FILES, --list, --undo or --move.")
    if move and not timezone:
        raise click.UsageError("--move needs --timezone.")
    settings = Settings()
    db = open_database(settings)
    patient = users.with_email(db, email)
    if patient.role is not Role.PATIENT:
        raise InvalidInputError("email: is not a patient's")
    options = ImportOptions(
        DateOrder(date_order) if date_order else None, Unit(unit) if unit else None, timezone
    )
    for each in imports.recent(db, patient) if as_list else ():
        row = {"id": each.id, "created_at": format_time(each.created_at), "status": each.status}
        row["file_name"] = each.file_name
        click.echo(json.dumps(row) if as_json else "  ".join(row.values()))
    if undo:
        job_id = imports.undo(db, patient, undo).job_id
        result = _result("Undoing", inline.follow(db, settings, patient, job_id))
        click.echo(json.dumps(result) if as_json else f"Removed {result['removed']:,} items.")
    if move and timezone:
        moving = imports.move(db, patient, move, timezone)
        result = _result("Moving", inline.follow(db, settings, patient, moving.job_id))
        _print(moving.file_name, result, as_json)
    for path in files:
        with path.open("rb") as file:
            job_id = imports.submit(db, patient, file, path.name, options).job_id
        result = _result(path.name, inline.follow(db, settings, patient, job_id))
        _print(path.name, result, as_json)


def _print(name: str, result: dict[str, Any], as_json: bool) -> None:
    click.echo(json.dumps(result) if as_json else "\n".join(_described(name, result)))


def _result(label: str, states: "Iterator[Job]") -> dict[str, Any]:
    from tqdm import tqdm

    with tqdm(desc=label, total=1.0, bar_format="{l_bar}{bar}|", disable=None, leave=False) as bar:
        for job in states:
            bar.update(job.progress - bar.n)
    if job.result is None:
        error = job.error or ""
        hint = _OPTIONS.get(error.partition(":")[0], "")
        raise InvalidInputError(f"{label}: {error}{hint}")
    return job.result


def _described(name: str, result: dict[str, Any]) -> Iterator[str]:
    yield f"{name}: {result['format']}, {result['first']} to {result['last']}"
    read_as = [result[key] for key in ("unit", "date_order", "timezone") if result[key]]
    if read_as:
        yield f"  read as   {', '.join(read_as)}"
    for kind in ("readings", *ENTRY_TYPES):
        added, duplicates = result[kind]["accepted"], result[kind]["duplicates"]
        if added or duplicates:
            yield f"  {kind:<10}{added:,} added, {duplicates:,} duplicates"
    for what, count in result["left_out"].items():
        yield f"  left out  {count:,} {what}"
    yield f"  rejected  {result['rejected_count']:,}"
    for row in result["rejected"][:_REJECTIONS_SHOWN]:
        yield f"    {row['file']}, row {row['row']}: {row['reason']}"
    for note in result["notes"]:
        yield f"  note      {note}"
    yield f"  to undo   --undo {result['id']}"
