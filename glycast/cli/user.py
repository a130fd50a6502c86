"""Managing accounts from the server. These work while it runs."""

import json

import click

from glycast.domain.users import Role

_json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


@click.group()
def user() -> None:
    """Manage accounts."""


@user.command()
@click.argument("email")
@click.option("--role", type=click.Choice([role.value for role in Role]), required=True)
@click.option("--timezone", default="UTC", show_default=True, help="Such as Europe/London.")
@click.option("--name")
@_json_option
def add(email: str, role: str, timezone: str, name: str | None, as_json: bool) -> None:
    """Add an account; print a first token, and a link that sets its password."""
    from glycast.cli.address import public_url
    from glycast.services import logins, users
    from glycast.services.startup import open_database
    from glycast.settings import Settings

    settings = Settings()
    db = open_database(settings)
    added, secret = users.add(db, email, Role(role), timezone, name)
    _, token = logins.issue_token(db, added, "command line")
    link = users.password_link(public_url(settings), secret)
    _print({"id": added.id, "token": token, "password_link": link}, as_json)


@user.command()
@click.argument("email")
@_json_option
def link(email: str, as_json: bool) -> None:
    """Print a new password link, for someone who has lost theirs or their password."""
    from glycast.cli.address import public_url
    from glycast.services import users
    from glycast.services.startup import open_database
    from glycast.settings import Settings

    settings = Settings()
    db = open_database(settings)
    secret = users.reset_password_link(db, users.with_email(db, email))
    _print({"password_link": users.password_link(public_url(settings), secret)}, as_json)


@user.command()
@click.argument("email")
@click.argument("new_email")
def rename(email: str, new_email: str) -> None:
    """Change an account's email. With `link`, this gives a grown child their own login."""
    from glycast.services import users
    from glycast.services.startup import open_database
    from glycast.settings import Settings

    db = open_database(Settings())
    users.rename(db, users.with_email(db, email), new_email)


def _print(fields: dict[str, str], as_json: bool) -> None:
    lines = (f"{name.replace('_', ' '):<14}{value}" for name, value in fields.items())
    click.echo(json.dumps(fields) if as_json else "\n".join(lines))
