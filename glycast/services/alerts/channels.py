"""A user's notification channels."""

from glycast.domain.errors import ConflictError
from glycast.domain.ids import new_id
from glycast.domain.jobs import JobKind
from glycast.domain.time import now
from glycast.domain.users import User
from glycast.services.alerts import delivery
from glycast.services.jobs.jobs import check_queue_has_room
from glycast.settings import Settings
from glycast.storage.accounts import users
from glycast.storage.alerts import alert_state, channels
from glycast.storage.alerts.channels import Channel
from glycast.storage.engine.database import Database

MOST_CHANNELS = 10
_NO_CHANNEL = "Alerts reach you only while a Glycast page or app is open: add a channel."
_NONE_WORKS = "No channel is known to work, so alerts reach you only while a page or app is open."


def add(
    db: Database, settings: Settings, user: User, url: str, name: str | None, site: str
) -> Channel:
    """A greeting is sent at once, which shows whether it works."""
    from glycast.notifications.sending import checked_label, destination

    service = checked_label(url, settings.notify_networks)
    with db.write() as connection:
        users.lock(connection, user.key)
        own = channels.find(connection, user_key=user.key)
        for earlier in own:
            if earlier.url == url:
                return earlier
        if len(own) >= MOST_CHANNELS:
            raise ConflictError(f"You have {MOST_CHANNELS} channels already; remove one first.")
        check_queue_has_room(connection, user, JobKind.NOTIFY)
        channel = Channel(
            new_id(), user.key, name or service, service, url, now(), destination(url), site
        )
        channels.insert(connection, channel)
        delivery.queue_greeting(connection, channel)
    return channel


def of_user(db: Database, user: User) -> list[Channel]:
    with db.read() as connection:
        return channels.find(connection, user_key=user.key)


def remove(db: Database, user: User, channel_id: str) -> None:
    with db.write() as connection:
        channels.remove(connection, user.key, channel_id)
        alert_state.note_change(connection, user.key)


def delivery_warning(db: Database, user: User) -> str | None:
    own = of_user(db, user)
    if any(channel.working for channel in own):
        return None
    return _NONE_WORKS if own else _NO_CHANNEL
