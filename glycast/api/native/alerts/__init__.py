"""Alerts, their rules, and the channels that carry them."""
