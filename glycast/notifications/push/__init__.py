"""Pushing to phones: Web Push for the pages, and FCM and APNs for an operator's own app."""
