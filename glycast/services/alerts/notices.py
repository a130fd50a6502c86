"""Plain messages that are no alert: they are sent once, and after everything else."""

from sqlalchemy import Connection

from glycast.domain.jobs import JobKind, Priority
from glycast.services.alerts import telling
from glycast.storage.accounts import users
from glycast.storage.alerts import channels
from glycast.storage.jobs import jobs


def queue(
    connection: Connection,
    user_key: int,
    title: str,
    body: str,
    page: str | None = None,
    guardians: bool = False,
    quiet: bool = True,
) -> int:
    """Sends it to each of the user's channels, and gives how many there are.

    `page` names the user's page that it links to, such as "report". With `guardians`, theirs get
    it too, under the user's name. A `quiet` one makes no sound, where the service allows that.
    """
    readers = [user_key]
    if guardians:
        readers += telling.guardian_keys(connection, users.get(connection, user_key))
    found = [channel for channel in channels.of_users(connection, readers) if not channel.is_gone]
    for channel in found:
        jobs.enqueue(
            connection,
            JobKind.NOTIFY,
            user_key,
            {"channel": channel.id, "title": title, "body": body, "page": page, "quiet": quiet},
            priority=Priority.NIGHTLY,
            destination=channel.destination,
        )
    return len(found)
