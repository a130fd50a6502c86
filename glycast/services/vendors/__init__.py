"""Pulling readings from Dexcom Share and LibreLinkUp."""
