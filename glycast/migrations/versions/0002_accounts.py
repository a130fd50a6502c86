"""Accounts, grants and teams."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    for name in ("chosen_country", "chosen_language", "birth_date", "record_number"):
        op.add_column("users", sa.Column(name, sa.Text()))
