"""Links to Dexcom Share and LibreLinkUp, from which Glycast pulls a patient's readings."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from enum import StrEnum
from typing import Literal

from pydantic import BaseModel, Field

from glycast.api.http.dependencies import AppSettings, Caller, Db, OwnPatient, patient_router
from glycast.api.native.shared.fields import Change, Name, Password, TimeOut
from glycast.api.native.shared.paging import UnitQuery
from glycast.domain.errors import InvalidInputError
from glycast.domain.glucose import Unit
from glycast.domain.vendors import Login, Person, Trouble, Vendor
from glycast.services.vendors import links
from glycast.storage.vendor_links import Link

router = patient_router("vendor links")

# A vendor that hangs must not take the threads of other requests.
_waiting_for_vendors = ThreadPoolExecutor(8, "vendor")


class VendorLogin(Change):
    vendor: Vendor
    username: Name = Field(description="For Dexcom the wearer's own; for Libre a follower's email")
    password: Password = Field(min_length=1)
    region: Literal["us", "ous", "jp"] | None = Field(
        None, description="Dexcom's, where `ous` is any other country. Unset, it is the patient's."
    )


class VendorPerson(BaseModel):
    id: str
    name: str | None = Field(description="Dexcom gives none")
    latest_at: TimeOut | None
    latest_value: float | None


class VendorSignIn(BaseModel):
    people: list[VendorPerson] = Field(description="Whose readings the account can see")
    ticket: str = Field(description="Makes a link within 15 minutes, for this caller and patient")


class NewVendorLink(Change):
    ticket: str = Field(max_length=20_000)
    person_id: Name


class LinkStatus(StrEnum):
    WORKING = "working"
    RETRYING = "retrying"
    STOPPED = "stopped"


class VendorLink(BaseModel):
    id: str
    vendor: Vendor
    name: str
    status: LinkStatus
    trouble: Trouble | None
    message: str | None = Field(description="What is wrong and what to do, for the patient")
    created_at: TimeOut
    pulled_at: TimeOut | None = Field(description="When the vendor last answered")
    newest_reading_at: TimeOut | None


class VendorLinkList(BaseModel):
    vendor_links: list[VendorLink]


@router.post("/vendor-sign-ins")
async def sign_in_to_vendor(
    asked: VendorLogin,
    patient: OwnPatient,
    caller: Caller,
    db: Db,
    settings: AppSettings,
    unit: UnitQuery = Unit.MG_DL,
) -> VendorSignIn:
    """Tries the password once, and stores nothing. 409 says what else the vendor objects to."""
    if asked.region and asked.vendor is not Vendor.DEXCOM:
        raise InvalidInputError("region: is only for Dexcom; LibreLinkUp finds its own")
    region = asked.region or links.usual_region(asked.vendor, patient)
    login = Login(asked.vendor, asked.username.strip(), asked.password, region)
    people, ticket = await asyncio.wrap_future(
        _waiting_for_vendors.submit(links.sign_in, db, settings, caller, patient, login)
    )
    return VendorSignIn(people=[_person_to_response(one, unit) for one in people], ticket=ticket)


@router.post("/vendor-links", status_code=201)
async def add_vendor_link(
    new: NewVendorLink, patient: OwnPatient, caller: Caller, db: Db, settings: AppSettings
) -> VendorLink:
    """Starts pulling that person's readings. It replaces an earlier link to the same vendor."""
    chosen = (caller, patient, new.ticket, new.person_id)
    adding = _waiting_for_vendors.submit(links.add, db, settings, *chosen)
    return _to_response(await asyncio.wrap_future(adding))


@router.get("/vendor-links")
def list_vendor_links(patient: OwnPatient, db: Db) -> VendorLinkList:
    return VendorLinkList(vendor_links=list(map(_to_response, links.of_patient(db, patient))))


@router.delete("/vendor-links/{link_id}", status_code=204)
def remove_vendor_link(link_id: str, patient: OwnPatient, db: Db) -> None:
    """Forgets the login. The readings stay."""
    links.remove(db, patient, link_id)


def _person_to_response(person: Person, unit: Unit) -> VendorPerson:
    time, mg_dl = person.latest or (None, None)
    value = mg_dl and unit.from_mg_dl(mg_dl)
    return VendorPerson(id=person.id, name=person.name, latest_at=time, latest_value=value)


def _to_response(link: Link) -> VendorLink:
    status = LinkStatus.RETRYING if link.trouble else LinkStatus.WORKING
    message = link.trouble.explained(link.vendor) if link.trouble else None
    if link.due_at is None:
        status = LinkStatus.STOPPED
    elif not link.in_force:
        status = LinkStatus.STOPPED
        message = "Whoever set it up no longer has access. Take it over under Sharing, or sign in."
    return VendorLink(
        id=link.id,
        vendor=link.vendor,
        name=link.name,
        status=status,
        trouble=link.trouble,
        message=message,
        created_at=link.created_at,
        pulled_at=link.pulled_at,
        newest_reading_at=link.newest_at,
    )
