"""Importing vendors' files."""
