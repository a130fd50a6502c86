"""Accounts, grants and teams."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

# Whom a note or a review was written for: a team of its author's that the patient shares with,
# or else the author's only team, or else the author alone.
_AUDIENCE = """coalesce(
    (SELECT s.team_id FROM shares s JOIN team_members m ON m.team_id = s.team_id
     WHERE s.patient_key = {table}.patient_key AND m.user_key = {table}.clinician_key
     ORDER BY s.created_at, s.id LIMIT 1),
    (SELECT CASE count(*) WHEN 1 THEN min(team_id) END FROM team_members
     WHERE user_key = {table}.clinician_key),
    (SELECT id FROM users WHERE key = {table}.clinician_key))"""


def upgrade() -> None:
    _accounts()
    _makers()
    _audiences()
    _vendor_links()


def _accounts() -> None:
    for name in ("chosen_country", "chosen_language", "birth_date", "record_number"):
        op.add_column("users", sa.Column(name, sa.Text()))
    op.add_column("users", sa.Column("disabled_at", sa.BigInteger()))
    op.add_column("users", sa.Column("invited_for_key", sa.Integer()))
    proof = sa.Column("email_proof", sa.String(32), nullable=False, server_default="trusted")
    op.add_column("users", proof)
    # Version 0.1.0 handed every inviter the password link.
    op.execute(
        "UPDATE users SET email_proof = 'unproven', invited_for_key = invited_by_key "
        "WHERE invited_by_key IS NOT NULL"
    )
    op.add_column("credentials", sa.Column("last_used_at", sa.BigInteger()))
    op.add_column("scrubs", sa.Column("erased_key", sa.Integer()))
    op.create_table(
        "recovery_codes",
        _user("user_key", primary_key=True),
        sa.Column("digest", sa.Text(), primary_key=True),
    )
    op.create_table(
        "team_offers",
        _user("user_key", primary_key=True),
        sa.Column(
            "team_id", sa.Text(), sa.ForeignKey("teams.id", ondelete="CASCADE"), primary_key=True
        ),
    )
    op.create_index("ix_team_offers_team_id", "team_offers", ["team_id"])


def _makers() -> None:
    """What is there already keeps a null maker, which asks the patient to review it."""
    for name, on_delete in (
        ("shares", "CASCADE"),
        ("channels", "CASCADE"),
        ("uploaders", "SET NULL"),
    ):
        with op.batch_alter_table(name) as table:
            table.add_column(sa.Column("made_by_key", sa.Integer()))
            table.add_column(sa.Column("grant_id", sa.Text()))
            table.create_foreign_key(
                f"fk_{name}_grant_id", "shares", ["grant_id"], ["id"], ondelete=on_delete
            )
            table.create_index(f"ix_{name}_grant_id", ["grant_id"])


def _audiences() -> None:
    for name in ("notes", "reviews"):
        op.add_column(name, sa.Column("audience", sa.Text()))
        op.execute(f"UPDATE {name} SET audience = {_AUDIENCE.format(table=name)}")
    # A team saw only the newest of its members' reviews of a patient.
    op.execute("""
        DELETE FROM reviews WHERE EXISTS (
            SELECT 1 FROM reviews newer
            WHERE newer.patient_key = reviews.patient_key AND newer.audience = reviews.audience
            AND (newer.time, newer.clinician_key) > (reviews.time, reviews.clinician_key))""")
    for name in ("notes", "reviews"):
        with op.batch_alter_table(name) as table:
            table.alter_column("audience", nullable=False)
            if name == "reviews":
                table.drop_constraint("pk_reviews", type_="primary")
                table.create_primary_key("pk_reviews", ["patient_key", "audience"])
            table.alter_column("clinician_key", nullable=True)
            author = f"fk_{name}_clinician_key"
            table.drop_constraint(author, type_="foreignkey")
            table.create_foreign_key(
                author, "users", ["clinician_key"], ["key"], ondelete="SET NULL"
            )
            table.create_index(f"ix_{name}_audience", ["audience"])


def _vendor_links() -> None:
    op.create_table(
        "vendor_links",
        sa.Column("id", sa.Text(), primary_key=True),
        _user("patient_key"),
        sa.Column("vendor", sa.String(32), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("credentials", sa.Text()),
        sa.Column("due_at", sa.BigInteger()),
        sa.Column("pulled_at", sa.BigInteger()),
        sa.Column("swept_at", sa.BigInteger()),
        sa.Column("newest_at", sa.BigInteger()),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column("trouble", sa.String(32)),
        sa.Column("made_by_key", sa.Integer()),
        sa.Column("grant_id", sa.Text(), sa.ForeignKey("shares.id", ondelete="SET NULL")),
    )
    for column in ("patient_key", "due_at", "grant_id"):
        op.create_index(f"ix_vendor_links_{column}", "vendor_links", [column])


def _user(name: str, primary_key: bool = False) -> sa.Column[int]:
    owner = sa.ForeignKey("users.key", ondelete="CASCADE")
    return sa.Column(name, sa.Integer(), owner, nullable=False, primary_key=primary_key)
