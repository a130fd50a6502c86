"""Glycast: a self-hosted backend for people who wear a continuous glucose monitor."""
