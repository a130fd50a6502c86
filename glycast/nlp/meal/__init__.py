"""The foods of a log, and their amounts."""
