"""Writes the installation's passwords and key into a folder, once, in each form that is read."""

import os
import secrets
import sys
from pathlib import Path


def write(file: Path, text: str) -> None:
    """Whole or not at all: PostgreSQL keeps for good the first password that it reads."""
    partial = file.with_suffix(".partial")
    with partial.open("w") as stream:
        stream.write(text)
        stream.flush()
        os.fsync(stream.fileno())
    partial.replace(file)


def password(file: Path) -> str:
    if not file.exists():
        write(file, secrets.token_hex(24))
    return file.read_text()


def main(folder: Path, postgres_address: str, redis_address: str) -> None:
    os.umask(0o077)
    postgres, redis = password(folder / "postgres_password"), password(folder / "redis_password")
    database_url = f"postgresql://glycast:{postgres}@{postgres_address}/glycast"
    write(folder / "glycast_database_url", database_url)
    write(folder / "glycast_redis_url", f"redis://:{redis}@{redis_address}/0")
    write(folder / "redis.conf", f"requirepass {redis}\n")
    password(folder / "glycast_vendor_key")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
