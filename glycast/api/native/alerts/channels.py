"""Where the caller's notifications go: their own alerts, and those that they follow."""

from typing import Annotated, Literal

from fastapi import Depends, Query
from pydantic import BaseModel, Field

from glycast.access import access
from glycast.api.http.dependencies import AppSettings, Caller, Db, PublicUrl, authenticated_router
from glycast.api.native.shared.fields import FromValue, Name, Text, TimeOut
from glycast.domain.sharing import Scope
from glycast.domain.users import User
from glycast.services.alerts import channels

router = authenticated_router("/v1/channels", "alerts")


class NewChannel(BaseModel):
    url: Text = Field(description="An Apprise address", examples=["ntfys://ntfy.sh/a-long-topic"])
    name: Name | None = None


class SubscriptionKeys(BaseModel):
    p256dh: Name
    auth: Name


class NewBrowser(BaseModel):
    endpoint: Text
    keys: SubscriptionKeys
    name: Name | None = None


class NewDevice(BaseModel):
    service: Literal["fcm", "apns"]
    token: Text
    name: Name | None = None


class WebPushKey(BaseModel):
    public_key: str = Field(description="The `applicationServerKey`, in URL-safe base64")


class Channel(FromValue):
    id: str
    name: str
    service: str
    working: bool
    delivered_at: TimeOut | None
    error: str | None = Field(description="Of the latest try")


class ChannelList(BaseModel):
    channels: list[Channel]


def _owner(
    caller: Caller,
    db: Db,
    patient_id: Annotated[str | None, Query(description="One whom the caller manages")] = None,
) -> User:
    if patient_id is None:
        return caller
    return access.open_patient(db, caller, patient_id, Scope.MANAGE, "manage_channels")


Owner = Annotated[User, Depends(_owner)]


@router.post("", status_code=201)
def add_channel(
    channel: NewChannel, owner: Owner, db: Db, settings: AppSettings, site: PublicUrl
) -> Channel:
    """A greeting is sent at once; the channel is `working` when that has arrived."""
    from glycast.services.alerts import carriers

    address = carriers.of_url(settings, channel.url.strip())
    return Channel.model_validate(channels.add(db, owner, address, channel.name, site))


@router.post("/web-push/key")
def get_web_push_key(caller: Caller, db: Db) -> WebPushKey:
    """What the caller's browsers subscribe with. It never changes."""
    return WebPushKey(public_key=channels.web_push_key(db, caller))


@router.post("/web-push", status_code=201)
def add_browser(
    browser: NewBrowser, caller: Caller, db: Db, settings: AppSettings, site: PublicUrl
) -> Channel:
    """A browser's push subscription, as its `toJSON` gives it, becomes a channel."""
    from glycast.services.alerts import carriers

    keys = browser.keys
    address = carriers.of_browser(db, settings, caller, browser.endpoint, keys.p256dh, keys.auth)
    return Channel.model_validate(channels.add(db, caller, address, browser.name, site))


@router.post("/devices", status_code=201)
def add_device(
    device: NewDevice, caller: Caller, db: Db, settings: AppSettings, site: PublicUrl
) -> Channel:
    """A phone with the operator's own app becomes a channel. 409 if the server has no such app."""
    from glycast.services.alerts import carriers

    address = carriers.of_device(settings, device.service, device.token)
    return Channel.model_validate(channels.add(db, caller, address, device.name, site))


@router.get("")
def list_channels(owner: Owner, db: Db) -> ChannelList:
    return ChannelList.model_validate({"channels": channels.of_user(db, owner)})


@router.delete("/{channel_id}", status_code=204)
def remove_channel(channel_id: str, owner: Owner, db: Db) -> None:
    channels.remove(db, owner, channel_id)
