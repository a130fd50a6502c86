"""A user's notification channels: services that Apprise reaches, browsers, and phone apps."""

from typing import TYPE_CHECKING

from glycast.domain.alerts import DEVICE_GONE
from glycast.domain.errors import ConflictError
from glycast.domain.ids import new_id
from glycast.domain.jobs import JobKind
from glycast.domain.time import now
from glycast.domain.users import User
from glycast.services.alerts import delivery
from glycast.services.jobs.jobs import check_queue_has_room
from glycast.storage.accounts import users
from glycast.storage.alerts import alert_state, channels, push_keys
from glycast.storage.alerts.channels import Channel
from glycast.storage.engine.database import Database

if TYPE_CHECKING:
    from glycast.services.alerts.carriers import Address

MOST_CHANNELS = 10


def add(db: Database, user: User, address: "Address", name: str | None, site: str) -> Channel:
    """A greeting is sent at once, which shows whether it works. Adding it again adds nothing."""
    with db.write() as connection:
        users.lock(connection, user.key)
        alert_state.note_change(connection, user.key)
        own = channels.find(connection, user_key=user.key)
        for earlier in own:
            if earlier.url == address.url:
                channels.change(connection, earlier.id, site=site)
                return earlier
        # A browser that subscribes anew leaves its old subscription behind.
        gone = [one for one in own if one.error == DEVICE_GONE and one.name == name]
        for earlier in gone:
            channels.remove(connection, user.key, earlier.id)
        if len(own) - len(gone) >= MOST_CHANNELS:
            raise ConflictError(f"You have {MOST_CHANNELS} channels already; remove one first.")
        check_queue_has_room(connection, user, JobKind.NOTIFY)
        channel = Channel(
            new_id(),
            user.key,
            name or address.service,
            address.service,
            address.url,
            created_at=now(),
            destination=address.destination,
            site=site,
        )
        channels.insert(connection, channel)
        delivery.queue_greeting(connection, channel)
    return channel


def of_user(db: Database, user: User) -> list[Channel]:
    with db.read() as connection:
        return channels.find(connection, user_key=user.key)


def remove(db: Database, user: User, channel_id: str) -> None:
    with db.write() as connection:
        alert_state.note_change(connection, user.key)
        channels.remove(connection, user.key, channel_id)


def web_push_key(db: Database, user: User) -> str:
    """The public key that the user's browsers subscribe with. It is made when first asked for."""
    from glycast.notifications.push import web_push

    with db.write() as connection:
        private_key = push_keys.keep_first(connection, user.key, web_push.new_private_key())
    return web_push.public_key(private_key)
