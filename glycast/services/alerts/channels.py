"""A user's notification channels: services that Apprise reaches, browsers, and phone apps."""

from typing import TYPE_CHECKING, NamedTuple

from glycast.access import grants, tokens
from glycast.domain.errors import ConflictError
from glycast.domain.ids import new_id
from glycast.domain.jobs import JobKind
from glycast.domain.time import now
from glycast.domain.users import User
from glycast.services.alerts import delivery
from glycast.services.jobs.jobs import check_queue_has_room
from glycast.storage.accounts import credentials
from glycast.storage.alerts import alert_state, channels, push_keys
from glycast.storage.alerts.channels import Channel
from glycast.storage.engine.database import Database

if TYPE_CHECKING:
    from glycast.services.alerts.carriers import Address

MOST_CHANNELS = 10


class Origin(NamedTuple):
    """Who adds a channel, and from where."""

    actor: User
    site: str
    # A device that adds itself gives its login's secret, and the channel that it had before.
    login_secret: str | None = None
    replaces: str | None = None


def add(db: Database, user: User, address: "Address", name: str | None, origin: Origin) -> Channel:
    """A greeting is sent at once, which shows whether it works. Adding it again adds nothing."""
    with db.write() as connection:
        maker = grants.maker(connection, origin.actor, user)
        alert_state.note_change(connection, user.key)
        digest = origin.login_secret and tokens.digest(origin.login_secret)
        login = credentials.find(connection, user.key, digest, now()) if digest else None
        login_id = login.id if login else None
        own = channels.of_users(connection, [user.key])
        for earlier in own:
            if earlier.url == address.url and not earlier.is_gone:
                channels.change(connection, earlier.id, site=origin.site, login_id=login_id)
                return earlier
        replaced = [one for one in own if one.id == origin.replaces or one.url == address.url]
        for earlier in replaced:
            channels.remove(connection, user.key, id=earlier.id)
        if len(own) - len(replaced) >= MOST_CHANNELS:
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
            site=origin.site,
            made_by_key=maker.made_by_key,
            grant_id=maker.grant_id,
            login_id=login_id,
        )
        channels.insert(connection, channel)
        delivery.queue_greeting(connection, channel)
    return channel


def of_user(db: Database, user: User) -> list[Channel]:
    with db.read() as connection:
        return channels.of_users(connection, [user.key])


def remove(db: Database, user: User, channel_id: str) -> None:
    with db.write() as connection:
        alert_state.note_change(connection, user.key)
        channels.remove(connection, user.key, id=channel_id)


def web_push_key(db: Database, user: User) -> str:
    """The public key that the user's browsers subscribe with. It is made when first asked for."""
    from glycast.notifications.push import web_push

    with db.write() as connection:
        private_key = push_keys.keep_first(connection, user.key, web_push.new_private_key())
    return web_push.public_key(private_key)
