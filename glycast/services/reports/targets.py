"""A patient's targets: the one set that every report uses, and changing it."""

from collections.abc import Sequence

from sqlalchemy import Connection

from glycast.access import access
from glycast.analysis.targets import Targets, targets_for
from glycast.domain.errors import InvalidInputError, NotFoundError, RefusalError
from glycast.domain.ids import new_id
from glycast.domain.sharing import Scope
from glycast.domain.targets import Proposal, TargetChoice
from glycast.domain.time import now
from glycast.domain.users import Patient, TargetGroup, User
from glycast.services.alerts import notices
from glycast.storage.accounts import users
from glycast.storage.engine.database import Database
from glycast.storage.reports import targets


def of_patients(connection: Connection, patients: Sequence[Patient]) -> list[Targets]:
    own = targets.own(connection, [p.key for p in patients if p.targets is TargetGroup.OWN])
    return [targets_for(p, TargetChoice(p.targets, own.get(p.key))) for p in patients]


def of_patient(
    connection: Connection, patient: Patient, instead: TargetGroup | None = None
) -> Targets:
    if instead is TargetGroup.OWN and patient.targets is not TargetGroup.OWN:
        raise InvalidInputError("targets: this patient has none of their own")
    if instead in (None, TargetGroup.OWN):
        return of_patients(connection, [patient])[0]
    return targets_for(patient, TargetChoice(instead))


def current(db: Database, patient: Patient) -> Targets:
    with db.read() as connection:
        return of_patient(connection, users.get(connection, patient.key))


def choose(db: Database, patient: Patient, choice: TargetChoice) -> None:
    with db.write() as connection:
        _choose(connection, users.lock(connection, patient.key), choice)


def propose(
    db: Database, clinician: User, patient: Patient, choice: TargetChoice, reason: str | None
) -> Proposal:
    """Nothing changes until the patient or their guardian accepts."""
    by = clinician.name or clinician.email
    proposal = Proposal(new_id(), now(), clinician.key, by, choice, reason)
    with db.write() as connection:
        users.lock(connection, patient.key)
        for earlier in targets.proposals(connection, patient.key):
            if (earlier.by_key, earlier.choice, earlier.reason) == (clinician.key, choice, reason):
                return earlier
        targets.propose(connection, patient.key, proposal)
        body = f"{by} proposes other glucose targets. Nothing changes unless you accept them."
        notices.queue(connection, patient.key, "Proposed targets", body, "report", guardians=True)
    return proposal


def proposals(db: Database, caller: User, patient: Patient) -> list[Proposal]:
    """Those who decide see them all, and a clinician their own. Each ends with its share."""
    decides = access.manages(db, caller, patient)
    with db.read() as connection:
        found = targets.proposals(connection, patient.key)
        seen = [proposal for proposal in found if decides or proposal.by_key == caller.key]
        authors = [users.get(connection, proposal.by_key) for proposal in seen]
    pairs = zip(seen, authors, strict=True)
    return [proposal for proposal, author in pairs if may_read(db, author, patient, Scope.GLUCOSE)]


def accept(db: Database, caller: User, patient: Patient, proposal_id: str) -> None:
    """By its id, so that a proposal that changed meanwhile is not accepted unseen."""
    waiting = {proposal.id: proposal for proposal in proposals(db, caller, patient)}
    if proposal_id not in waiting:
        raise NotFoundError("That proposal has been answered, changed or withdrawn.")
    with db.write() as connection:
        _choose(connection, users.lock(connection, patient.key), waiting[proposal_id].choice)
        targets.remove_proposal(connection, patient.key, proposal_id)


def dismiss(db: Database, caller: User, patient: Patient, proposal_id: str) -> None:
    """The patient declines it, or its author withdraws it."""
    if any(proposal.id == proposal_id for proposal in proposals(db, caller, patient)):
        with db.write() as connection:
            targets.remove_proposal(connection, patient.key, proposal_id)


def may_read(db: Database, reader: User, patient: Patient, scope: Scope) -> bool:
    try:
        access.check(db, reader, patient.id, scope)
    except RefusalError:
        return False
    return True


def _choose(connection: Connection, patient: Patient, choice: TargetChoice) -> None:
    users.change(connection, patient.key, targets=choice.group)
    targets.replace_own(connection, patient.key, choice.own)
