"""Hands a message to whatever carries a channel's kind of address."""

from glycast.notifications import sending
from glycast.notifications.wording import Message
from glycast.settings import Settings
from glycast.storage.alerts.channels import Channel
from glycast.storage.engine.database import Database


def send(db: Database, settings: Settings, channel: Channel, message: Message) -> None:
    sending.send(channel.url, message, settings.notify_networks)
