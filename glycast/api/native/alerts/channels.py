"""Where the caller's notifications go: their own alerts, and those that they follow."""

from typing import Annotated, Literal

from fastapi import Depends, Query, Request
from pydantic import BaseModel, Field

from glycast.access import access
from glycast.api.http.credentials import presented_credential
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


class _OwnDevice(BaseModel):
    name: Name | None = None
    replaces: Name | None = Field(None, description="The id of the device's earlier channel")


class NewBrowser(_OwnDevice):
    endpoint: Text
    keys: SubscriptionKeys


class NewDevice(_OwnDevice):
    service: Literal["fcm", "apns"]
    token: Text


class WebPushKey(BaseModel):
    public_key: str = Field(description="The `applicationServerKey`, in URL-safe base64")


class Channel(FromValue):
    id: str
    name: str
    service: str
    working: bool
    is_gone: bool = Field(description="Its push service no longer knows the device")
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


async def _device_origin(request: Request, caller: Caller, site: PublicUrl) -> channels.Origin:
    _, secret = await presented_credential(request)
    return channels.Origin(caller, site, secret)


Owner = Annotated[User, Depends(_owner)]
DeviceOrigin = Annotated[channels.Origin, Depends(_device_origin)]


@router.post("", status_code=201)
def add_channel(
    channel: NewChannel,
    owner: Owner,
    caller: Caller,
    db: Db,
    settings: AppSettings,
    site: PublicUrl,
) -> Channel:
    """A greeting is sent at once; the channel is `working` when that has arrived."""
    from glycast.services.alerts import carriers

    address = carriers.of_url(settings, channel.url.strip())
    origin = channels.Origin(caller, site)
    return Channel.model_validate(channels.add(db, owner, address, channel.name, origin))


@router.post("/web-push/key")
def get_web_push_key(caller: Caller, db: Db) -> WebPushKey:
    """What the caller's browsers subscribe with. It never changes."""
    return WebPushKey(public_key=channels.web_push_key(db, caller))


@router.post("/web-push", status_code=201)
def add_browser(
    browser: NewBrowser, caller: Caller, db: Db, settings: AppSettings, origin: DeviceOrigin
) -> Channel:
    """A browser's push subscription, as its `toJSON` gives it, becomes a channel."""
    from glycast.services.alerts import carriers

    keys = browser.keys
    address = carriers.of_browser(db, settings, caller, browser.endpoint, keys.p256dh, keys.auth)
    origin = origin._replace(replaces=browser.replaces)
    return Channel.model_validate(channels.add(db, caller, address, browser.name, origin))


@router.post("/devices", status_code=201)
def add_device(
    device: NewDevice, caller: Caller, db: Db, settings: AppSettings, origin: DeviceOrigin
) -> Channel:
    """A phone with the operator's own app becomes a channel. 409 if the server has no such app."""
    from glycast.services.alerts import carriers

    address = carriers.of_device(settings, device.service, device.token)
    origin = origin._replace(replaces=device.replaces)
    return Channel.model_validate(channels.add(db, caller, address, device.name, origin))


@router.get("")
def list_channels(owner: Owner, db: Db) -> ChannelList:
    return ChannelList.model_validate({"channels": channels.of_user(db, owner)})


@router.delete("/{channel_id}", status_code=204)
def remove_channel(channel_id: str, owner: Owner, db: Db) -> None:
    channels.remove(db, owner, channel_id)
