"""The one way in: every route turns its input into domain values and passes them here."""
