"""Opening the database that the settings name."""

from glycast.domain.errors import ConflictError, NotFoundError
from glycast.settings import Settings
from glycast.storage.engine.database import UNAVAILABLE, Database

_FILE = "glycast.db"


def connect(settings: Settings) -> Database:
    if settings.database_url:
        return Database(settings.database_url.get_secret_value())
    return Database(f"sqlite:///{settings.data_dir / _FILE}")


def existing_database(settings: Settings) -> Database:
    """As it is, unmigrated. A mistyped folder must not pass for an empty service."""
    if not settings.database_url and not (settings.data_dir / _FILE).exists():
        raise NotFoundError(f"There is no database in {settings.data_dir}; set GLYCAST_DATA_DIR.")
    return connect(settings)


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
