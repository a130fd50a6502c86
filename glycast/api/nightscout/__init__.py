"""Nightscout's API, at the root of the host, for the apps that already speak it."""
