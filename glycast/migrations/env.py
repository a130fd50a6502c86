"""Alembic's entry point. `glycast.migrations.upgrade` hands it an open transaction."""

from typing import Any, Literal

from alembic import context
from sqlalchemy import Enum, TypeDecorator


def _render_plain_type(kind: str, item: Any, _context: Any) -> str | Literal[False]:
    """A revision must not depend on our enums and types, which go on changing."""
    if kind == "type" and isinstance(item, Enum):
        return f"sa.String(length={item.length})"
    if kind == "type" and isinstance(item, TypeDecorator):
        return f"sa.{item.impl!r}"
    return False


context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=context.config.attributes.get("metadata"),
    render_as_batch=True,
    render_item=_render_plain_type,
)
with context.begin_transaction():
    context.run_migrations()
