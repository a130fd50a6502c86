"""Glycast's own routes, under /v1."""
