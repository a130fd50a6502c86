"""Where the caller's notifications go: their own alerts, and those that they follow."""

from typing import Annotated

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
    added = channels.add(db, settings, owner, channel.url.strip(), channel.name, site)
    return Channel.model_validate(added)


@router.get("")
def list_channels(owner: Owner, db: Db) -> ChannelList:
    return ChannelList.model_validate({"channels": channels.of_user(db, owner)})


@router.delete("/{channel_id}", status_code=204)
def remove_channel(channel_id: str, owner: Owner, db: Db) -> None:
    channels.remove(db, owner, channel_id)
