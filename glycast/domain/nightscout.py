"""What the Nightscout routes deal in."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple, TypeAlias

from glycast.domain.time import Instant
from glycast.domain.users import Patient

# Begins the id of each treatment that came by another route.
SHARED_ID_MARK = "91ca5700"


class Collection(StrEnum):
    ENTRIES = "entries"
    TREATMENTS = "treatments"
    DEVICE_STATUS = "devicestatus"
    PROFILE = "profile"
    FOOD = "food"
    ACTIVITY = "activity"
    SETTINGS = "settings"


@dataclass(frozen=True, slots=True)
class Uploader:
    """One app's credential."""

    id: str
    name: str
    read_only: bool
    # Whether it is also given meals and doses from logs, imports and the native API.
    share_treatments: bool
    created_at: Instant
    # To within a few minutes.
    last_seen_at: Instant | None = None


class Access(NamedTuple):
    patient: Patient
    uploader: Uploader


# A document's time and the stamp of its last change, both in milliseconds, and its JSON.
Row: TypeAlias = tuple[int, int, str]


class Refusal(NamedTuple):
    """A document that was answered with 200, so that its app moves on, but is not served."""

    collection: Collection
    reason: str
    document: str


class Written(NamedTuple):
    """What became of one uploaded document."""

    # As JSON, with its `_id`.
    document: str
    is_new: bool = False
    refusal: str | None = None
