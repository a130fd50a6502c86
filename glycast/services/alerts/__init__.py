"""Raising alerts, delivering them, and what patients do about them."""
