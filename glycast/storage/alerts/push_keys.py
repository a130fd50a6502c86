"""The key with which the server signs what it pushes to a user's browsers.

Each user has their own. A browser holds one subscription, for one key, so when someone else turns
alerts on in it, the first user's stop coming there.
"""

from sqlalchemy import Column, Connection, Table, Text, select

from glycast.storage.engine.schema import metadata, upsert, user_column

push_keys = Table(
    "push_keys",
    metadata,
    user_column("user_key", primary_key=True, autoincrement=False),
    Column("private_key", Text, nullable=False),
)


def find(connection: Connection, user_key: int) -> str | None:
    query = select(push_keys.c.private_key).filter_by(user_key=user_key)
    private_key: str | None = connection.scalar(query)
    return private_key


def keep_first(connection: Connection, user_key: int, private_key: str) -> str:
    """Stores the key unless the user has one, and gives the one that they have now."""
    statement = upsert(connection, push_keys).values(user_key=user_key, private_key=private_key)
    connection.execute(statement.on_conflict_do_nothing())
    return str(find(connection, user_key))
