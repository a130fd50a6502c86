"""Erasing an account: closing it at once, deleting its rows in slices, and clearing the files."""

from sqlalchemy import Connection

from glycast.access import passwords
from glycast.domain.errors import ConflictError
from glycast.domain.time import END_OF_TIME, MINUTE, Instant, now
from glycast.domain.users import User
from glycast.services.accounts import invitations
from glycast.services.accounts import shares as sharing
from glycast.services.accounts import teams as teamwork
from glycast.storage.accounts import shares, teams, users
from glycast.storage.engine.catalogue import all_metadata
from glycast.storage.engine.database import Database
from glycast.storage.privacy import erasure, patient_rows, scrub_postgresql, scrub_sqlite

# A larger database is cleared in the background, as it takes longer than a request should.
LARGEST_CLEARED_AT_ONCE_BYTES = 100_000_000
_LEFT_TO_BACKGROUND_AFTER_SECONDS = MINUTE


def erase(db: Database, user: User, may_close_teams: bool = False) -> None:
    """Returns when no row of it is left."""
    with db.write() as connection:
        user = users.lock(connection, user.key)
        _end_what_they_hold(connection, user, may_close_teams)
        passwords.forgive_attempts(connection, user.email)
        invited = {
            *users.keys_invited(connection, invited_by_key=user.key),
            *users.keys_invited(connection, invited_for_key=user.key),
            *(share.reader_key for share in shares.of_patient(connection, user.key)),
        }
        erasure.close_account(connection, user)
        for key in filter(None, invited):
            invitations.lapse(connection, key)
    _delete_rows(db, user.key)
    with db.read() as connection:
        size = (scrub_sqlite if db.is_sqlite else scrub_postgresql).size(connection)
    if size <= LARGEST_CLEARED_AT_ONCE_BYTES:
        clear_files(db)


def clear_files(db: Database, erased_before: Instant = END_OF_TIME) -> bool:
    """False while something, such as a backup, still holds what was erased."""
    with db.read() as connection:
        request_ids = erasure.awaiting_scrub(connection, erased_before)
    if not request_ids:
        return True
    if not (scrub_sqlite if db.is_sqlite else scrub_postgresql).scrub(db):
        return False
    with db.write() as connection:
        erasure.mark_scrubbed(connection, request_ids)
    return True


def finish_interrupted(db: Database) -> None:
    """What was left by a crash, by a file that was busy, or by the size of the database."""
    before = now() - _LEFT_TO_BACKGROUND_AFTER_SECONDS
    with db.read() as connection:
        closed = erasure.closed_keys(connection, before)
    for key in closed:
        _delete_rows(db, key)
    clear_files(db, before)


def _end_what_they_hold(connection: Connection, user: User, may_close_teams: bool) -> None:
    held = {share.id for share in shares.held_by(connection, user.key)}
    for patient in sorted(shares.granted_to(connection, user.key), key=lambda one: one.key):
        users.lock(connection, patient.key)
        for share in shares.of_patient(connection, patient.key):
            if share.id in held:
                sharing.remove(connection, user, patient, share.id)
    for team_id in sorted(teams.ids_of_member(connection, user.key)):
        teams.lock(connection, team_id)
        if (team := teams.find(connection, team_id)) and team.members == [user.email]:
            if shares.count_patients(connection, team.id) and not may_close_teams:
                raise ConflictError(
                    f"{team.name} has patients, and this account is its last member. "
                    "First add a colleague, or close the team."
                )
            teamwork.dissolve(connection, team.id)


def _delete_rows(db: Database, user_key: int) -> None:
    """In short transactions, between which others' readings come in."""
    for table in reversed(all_metadata().sorted_tables):
        has_rows = table.name != "users" and patient_rows.owner_column(table) is not None
        while has_rows:
            # If a power cut undoes this, the request to erase is still on record.
            with db.write(durable=False) as connection:
                mine = patient_rows.belongs_to(table, user_key)
                has_rows = patient_rows.delete_some(connection, table, mine)
    with db.write() as connection:
        erasure.remove_closed(connection, user_key)
