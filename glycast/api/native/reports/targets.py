"""A patient's target range and goals, and clinicians' proposals to change them."""

from typing import Annotated

from pydantic import BaseModel, Field

from glycast.analysis.bands import glucose_text
from glycast.analysis.targets import CONSENSUS, Targets, targets_for
from glycast.api.http.dependencies import (
    Caller,
    Clinician,
    Db,
    GlucoseReadablePatient,
    OwnPatient,
    patient_router,
)
from glycast.api.native.shared.fields import Change, GlucoseUnit, Number, Text, TimeOut
from glycast.api.native.shared.paging import UnitQuery
from glycast.domain.errors import InvalidInputError
from glycast.domain.glucose import Unit
from glycast.domain.targets import (
    LOWER_LIMITS_MG_DL,
    UPPER_LIMITS_MG_DL,
    Proposal,
    TargetChoice,
    TargetValues,
)
from glycast.domain.users import Patient, TargetGroup, User
from glycast.services.reports import targets

router = patient_router("reports")

Percent = Annotated[int, Field(ge=1, le=99)]


class TargetGoals(Change):
    """Percentages of time."""

    in_range: Percent = Field(70, description="More than this")
    below_range: Percent = Field(4, description="Less than this")
    above_range: Percent | None = Field(None, description="Less than this; null sets no goal")
    very_high: Percent | None = Field(None, description="Less than this; null sets no goal")


class OwnTargets(Change):
    unit: GlucoseUnit
    low: Number = Field(description="The lowest value in range", examples=[70])
    high: Number = Field(description="The highest value in range", examples=[160])
    goals: TargetGoals = TargetGoals()


class TargetChange(Change):
    group: TargetGroup | None = Field(description="Null is the usual one for the type of diabetes")
    own: OwnTargets | None = Field(None, description="With the group `own`, and only then")

    def choice(self) -> TargetChoice:
        if (self.group is TargetGroup.OWN) != (self.own is not None):
            raise InvalidInputError("own: goes together with the group `own`")
        if self.own is None:
            return TargetChoice(self.group)
        low = _whole_mg_dl("low", self.own.low, self.own.unit, LOWER_LIMITS_MG_DL)
        high = _whole_mg_dl("high", self.own.high, self.own.unit, UPPER_LIMITS_MG_DL)
        return TargetChoice(self.group, TargetValues(low, high, **dict(self.own.goals)))


class NewTargetProposal(TargetChange):
    group: TargetGroup
    reason: Text | None = Field(None, description="Shown to the patient")


class TargetSet(BaseModel):
    group: TargetGroup
    low: float
    high: float
    goals: TargetGoals


class TargetProposal(TargetSet):
    id: str
    time: TimeOut
    by: str
    reason: str | None


class PatientTargets(TargetSet):
    unit: Unit
    consensus: list[TargetSet] = Field(description="The groups to choose from")
    proposals: list[TargetProposal] = Field(
        description="All of them for the patient or a guardian; for a clinician, their own"
    )


@router.get("/targets")
def get_targets(
    caller: Caller, patient: GlucoseReadablePatient, db: Db, unit: UnitQuery = Unit.MG_DL
) -> PatientTargets:
    """The range and goals that every report, page and file uses."""
    return _response(db, caller, patient, unit)


@router.put("/targets")
def set_targets(
    change: TargetChange, caller: Caller, patient: OwnPatient, db: Db, unit: UnitQuery = Unit.MG_DL
) -> PatientTargets:
    """They apply to past periods too. Alerts keep their own thresholds."""
    targets.choose(db, patient, change.choice())
    return _response(db, caller, patient, unit)


@router.post("/target-proposals", status_code=201)
def propose_targets(
    new: NewTargetProposal,
    clinician: Clinician,
    patient: GlucoseReadablePatient,
    db: Db,
    unit: UnitQuery = Unit.MG_DL,
) -> TargetProposal:
    """It replaces the caller's earlier proposal, and changes nothing until it is accepted."""
    proposal = targets.propose(db, clinician, patient, new.choice(), new.reason)
    return _proposal(proposal, patient, unit)


@router.post("/target-proposals/{proposal_id}/accept")
def accept_targets(
    proposal_id: str, caller: Caller, patient: OwnPatient, db: Db, unit: UnitQuery = Unit.MG_DL
) -> PatientTargets:
    targets.accept(db, caller, patient, proposal_id)
    return _response(db, caller, patient, unit)


@router.delete("/target-proposals/{proposal_id}", status_code=204)
def dismiss_targets(
    proposal_id: str, caller: Caller, patient: GlucoseReadablePatient, db: Db
) -> None:
    """The patient or a guardian declines it, or its author withdraws it."""
    targets.dismiss(db, caller, patient, proposal_id)


def _whole_mg_dl(name: str, value: float, unit: Unit, limits: tuple[int, int]) -> int:
    least, most = (glucose_text(limit, unit) for limit in limits)
    if not float(least) <= value <= float(most):
        raise InvalidInputError(f"{name}: must be from {least} to {most} {unit}")
    mg_dl = round(unit.to_mg_dl(value))
    # The consensus pairs 7.8 mmol/L with 140 mg/dL, although it is nearer to 141.
    return 140 if unit is Unit.MMOL_L and mg_dl == 141 else mg_dl


def _response(db: Db, caller: User, patient: Patient, unit: Unit) -> PatientTargets:
    return PatientTargets(
        **dict(_target_set(targets.current(db, patient), unit)),
        unit=unit,
        consensus=[_target_set(group, unit) for group in CONSENSUS.values()],
        proposals=[_proposal(one, patient, unit) for one in targets.proposals(db, caller, patient)],
    )


def _proposal(proposal: Proposal, patient: Patient, unit: Unit) -> TargetProposal:
    proposed = _target_set(targets_for(patient, proposal.choice), unit)
    return TargetProposal(
        **dict(proposed), id=proposal.id, time=proposal.time, by=proposal.by, reason=proposal.reason
    )


def _target_set(chosen: Targets, unit: Unit) -> TargetSet:
    low, high = chosen.range.limits(unit)
    goals = TargetGoals.model_validate(chosen.values, from_attributes=True)
    return TargetSet(group=chosen.group, low=low, high=high, goals=goals)
