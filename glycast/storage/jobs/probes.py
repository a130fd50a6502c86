"""A write that leaves nothing behind, to learn whether an upload's would succeed."""

import os

from sqlalchemy import Column, Connection, LargeBinary, Table, delete

from glycast.storage.engine.schema import metadata

# As many pages as a reading, its indexes and its job can take. Random, so as not to compress.
_PROBE_BYTES = 64 * 1024

probes = Table("probes", metadata, Column("filler", LargeBinary, nullable=False))


def write(connection: Connection) -> None:
    filler = os.urandom(_PROBE_BYTES)
    connection.execute(probes.insert().values(filler=filler))
    connection.execute(delete(probes).where(probes.c.filler == filler))
