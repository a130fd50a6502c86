"""Recognising activities in a phone's motion."""
