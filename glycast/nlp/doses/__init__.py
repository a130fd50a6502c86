"""Insulin doses, read by rules alone."""
