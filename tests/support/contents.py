"""What a database holds, for comparing."""

from sqlalchemy import select

from glycast.storage.engine.catalogue import all_metadata


def contents(db):
    """Every table's rows as dicts, in an order that does not depend on the database."""
    with db.read() as connection:
        return {
            name: sorted(map(dict, connection.execute(select(table)).mappings()), key=repr)
            for name, table in all_metadata().tables.items()
        }
