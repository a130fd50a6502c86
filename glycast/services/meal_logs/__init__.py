"""Spoken and typed meal logs, and the foods that they name."""
