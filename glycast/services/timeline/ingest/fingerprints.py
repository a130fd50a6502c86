"""An entry's values as first sent, by which a resend or a later correction is recognised."""

import hashlib
from typing import Any

from glycast.domain.entries import Entry
from glycast.storage.timeline.entries import Stored


def fingerprint_of(entry: Entry) -> str:
    # Unset fields are left out, so that adding a field to an entry keeps old fingerprints.
    values = [(name, getattr(entry, name)) for name in entry.__slots__]
    return digest(
        [
            (name, str(value) if isinstance(value, str) else float(value))
            for name, value in values
            if value is not None
        ]
    )


def was_corrected(stored: Stored[Any]) -> bool:
    return fingerprint_of(stored.entry) != stored.fingerprint


def digest(values: object) -> str:
    return hashlib.blake2b(ascii(values).encode(), digest_size=12).hexdigest()
