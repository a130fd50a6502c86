"""Every share, app, vendor link and channel of a patient, with who set it up."""

from pydantic import BaseModel, Field

from glycast.api.http.dependencies import Caller, Db, OwnPatient, patient_router
from glycast.api.native.shared.fields import FromValue, TimeOut
from glycast.services.accounts import holdings
from glycast.storage.accounts.holdings import Kind

router = patient_router("sharing")


class Holding(FromValue):
    kind: Kind
    id: str
    name: str
    created_at: TimeOut
    made_by: str | None = Field(description="An email; null if it is not known, or erased")
    grant_id: str | None = Field(description="The guardian's share that it ends with")
    in_force: bool = Field(description="False for an app or a vendor link whose grant has ended")
    is_refused: bool = Field(description="True for a vendor link that waits for someone to act")
    uploads: bool = Field(description="Whether readings come in by it")
    needs_review: bool = Field(description="Who made it is in doubt: keep it or remove it")


class ListedHolding(Holding):
    can_take_over: bool


class HoldingList(BaseModel):
    holdings: list[ListedHolding]


@router.get("/holdings")
def list_holdings(patient: OwnPatient, caller: Caller, db: Db) -> HoldingList:
    return HoldingList(
        holdings=[
            ListedHolding(**dict(Holding.model_validate(one)), can_take_over=can_take_over)
            for one, can_take_over in holdings.of_patient(db, caller, patient)
        ]
    )


@router.put("/holdings/{holding_id}/maker", status_code=204)
def take_over_holding(holding_id: str, patient: OwnPatient, caller: Caller, db: Db) -> None:
    """It then lasts as long as the caller's access. An app's secret stays the same."""
    holdings.take_over(db, caller, patient, holding_id)
