"""A saved food keeps the recipe that it was worked out from."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("saved_foods", sa.Column("recipe", sa.JSON(none_as_null=True)))
