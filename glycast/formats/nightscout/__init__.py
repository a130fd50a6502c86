"""Nightscout's documents and queries, for its routes and for its exported files."""
