"""Alembic revisions, which own the schema."""
