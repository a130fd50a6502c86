"""Managing accounts from the server. These work while it runs."""

import json
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from glycast.domain.glucose import Unit
from glycast.domain.users import Role, User

if TYPE_CHECKING:
    from glycast.storage.engine.database import Database

_json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


@click.group()
def user() -> None:
    """Manage accounts."""


@user.command()
@click.argument("email")
@click.option("--role", type=click.Choice([role.value for role in Role]), required=True)
@click.option("--timezone", default="UTC", show_default=True, help="Such as Europe/London.")
@click.option("--unit", type=click.Choice([unit.value for unit in Unit]), default=Unit.MG_DL.value)
@click.option("--name")
@_json_option
def add(email: str, role: str, timezone: str, unit: str, name: str | None, as_json: bool) -> None:
    """Add an account. Prints a first token, and a link that sets its password."""
    from glycast.services.accounts import users

    db = _database()
    _welcome(db, users.add(db, email, Role(role), timezone, name, Unit(unit)).user, as_json)


@user.command()
@click.argument("email")
@click.option("--forget-totp", is_flag=True, help="Also turn two-step login off.")
@_json_option
def link(email: str, forget_totp: bool, as_json: bool) -> None:
    """Print a new password link. It is for someone who has lost theirs, or their password."""
    from glycast.services.accounts import second_factors, users

    db = _database()
    account = users.with_email(db, email)
    if forget_totp:
        second_factors.turn_off(db, account)
    _print({"password_link": _new_link(db, account)}, as_json)


@user.command()
@click.argument("email")
@click.argument("new_email")
def rename(email: str, new_email: str) -> None:
    """Change an account's email. With `link`, this gives a grown child their own login."""
    _edit(email, {"email": new_email})


@user.command()
@click.argument("email")
def disable(email: str) -> None:
    """Log an account out everywhere, and refuse its logins. Its data is kept."""
    _edit(email, {"disabled": True})


@user.command()
@click.argument("email")
def enable(email: str) -> None:
    """Let a disabled account log in again."""
    _edit(email, {"disabled": False})


@user.command()
@click.argument("email")
@click.confirmation_option(prompt="Erase this account and all its data, for good?")
@click.option("--close-teams", is_flag=True, help="Even if it is a team's last member.")
def erase(email: str, close_teams: bool) -> None:
    """Erase an account and all its data. Returns when that is done."""
    from glycast.services.accounts import users
    from glycast.services.privacy import erasure

    db = _database()
    erasure.erase(db, users.with_email(db, email), close_teams)
    while not erasure.clear_files(db):
        click.echo("Waiting for a long read, such as a backup, to end.", err=True)
        time.sleep(2)
    click.echo("Erased. Backups made before now still hold the account.")


@user.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@_json_option
def import_account(file: Path, as_json: bool) -> None:
    """Add a patient from another Glycast, with all that their export holds."""
    from glycast.services.privacy import archive
    from glycast.settings import Settings

    db = _database()
    _welcome(db, archive.adopt(db, file, Settings().data_dir), as_json)


def _database() -> "Database":
    from glycast.services.startup import open_database
    from glycast.settings import Settings

    return open_database(Settings())


def _edit(email: str, changes: dict[str, Any]) -> None:
    from glycast.services.accounts import administration, users

    db = _database()
    administration.edit(db, None, users.with_email(db, email).id, changes)


def _welcome(db: "Database", account: User, as_json: bool) -> None:
    from glycast.services.accounts import logins

    _, token = logins.issue_token(db, account, "command line")
    _print({"id": account.id, "token": token, "password_link": _new_link(db, account)}, as_json)


def _new_link(db: "Database", account: User) -> str:
    from glycast.cli.address import public_url
    from glycast.services.accounts import users
    from glycast.settings import Settings

    return users.password_link(public_url(Settings()), users.reset_password_link(db, account))


def _print(fields: dict[str, str], as_json: bool) -> None:
    lines = (f"{name.replace('_', ' '):<14}{value}" for name, value in fields.items())
    click.echo(json.dumps(fields) if as_json else "\n".join(lines))
