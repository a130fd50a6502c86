"""Reports on a period of a patient's record."""
