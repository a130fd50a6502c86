"""`python -m glycast.migrations MESSAGE` drafts a revision from the changes to the tables."""

import sys
from tempfile import TemporaryDirectory

from alembic import command
from alembic.script import ScriptDirectory

from glycast.migrations.upgrade import alembic_config, upgrade
from glycast.storage.engine.catalogue import all_metadata
from glycast.storage.engine.database import Database

with TemporaryDirectory() as folder:
    db = Database(f"sqlite:///{folder}/scratch.db")
    upgrade(db.engine)
    with db.write() as connection:
        config = alembic_config(connection)
        config.attributes["metadata"] = all_metadata()
        number = int(ScriptDirectory.from_config(config).get_current_head() or 0) + 1
        command.revision(config, sys.argv[1], autogenerate=True, rev_id=f"{number:04}")
