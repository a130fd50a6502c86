"""Insulin doses, read by rules alone."""

# Before any module here imports spaCy: see there why.
import glycast.nlp.text  # noqa: F401
