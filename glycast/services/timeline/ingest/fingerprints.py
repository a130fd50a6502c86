"""An entry's values as first sent, by which a resend is recognised."""

import hashlib

from glycast.domain.entries import Entry


def fingerprint_of(entry: Entry) -> str:
    # Unset fields are left out, so that adding a field to an entry keeps old fingerprints.
    return digest(
        [
            (name, str(value) if isinstance(value, str) else float(value))
            for name in entry.__slots__
            if (value := getattr(entry, name)) is not None
        ]
    )


def digest(values: object) -> str:
    return hashlib.blake2b(ascii(values).encode(), digest_size=12).hexdigest()
