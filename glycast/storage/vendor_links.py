"""Patients' accounts at Dexcom Share or LibreLinkUp, from which readings are pulled."""

from sqlalchemy import Column, Integer, Table, Text

from glycast.domain.vendors import Trouble, Vendor
from glycast.storage.accounts import makers
from glycast.storage.engine.schema import Time, choice, metadata, user_column

vendor_links = Table(
    "vendor_links",
    metadata,
    Column("id", Text, primary_key=True),
    user_column(index=True),
    Column("vendor", choice(Vendor), nullable=False),
    Column("name", Text, nullable=False),
    Column("created_at", Time, nullable=False),
    # Encrypted with a key that the database does not hold. Null once the link has stopped.
    Column("credentials", Text),
    # When it is next pulled; null once it has stopped. A worker that takes it moves this on.
    Column("due_at", Time, index=True),
    Column("pulled_at", Time),
    Column("newest_at", Time),
    Column("failures", Integer, nullable=False),
    Column("trouble", choice(Trouble)),
    *makers.maker_columns(outlasts_grant=True),
)
