"""Wording alerts, and sending them through Apprise."""
