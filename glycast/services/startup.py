"""Opening the database that the settings name."""

from glycast.domain.errors import ConflictError
from glycast.settings import Settings
from glycast.storage.database import UNAVAILABLE, Database


def connect(settings: Settings) -> Database:
    if settings.database_url:
        return Database(settings.database_url.get_secret_value())
    return Database(f"sqlite:///{settings.data_dir / 'glycast.db'}")


def open_database(settings: Settings) -> Database:
    """Connect, and migrate if the schema is behind."""
    # Workers only connect, and start faster without Alembic.
    from glycast.migrations.upgrade import upgrade

    db = connect(settings)
    try:
        upgrade(db.engine)
    except UNAVAILABLE as error:
        cause = getattr(error, "orig", error)
        raise ConflictError(f"The database cannot be opened: {cause}") from None
    return db
