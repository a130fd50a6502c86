"""Identifiers that clients see."""

import secrets


def new_id() -> str:
    return secrets.token_hex(12)
