"""Certificates for serving HTTPS with no proxy in front."""

import hashlib
import logging
import ssl
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from glycast.domain.errors import InvalidInputError

log = logging.getLogger(__name__)

# The longest that iOS accepts from an authority which the user has installed is 825 days.
_LIFETIME = timedelta(days=820)
_RENEWED_AFTER = timedelta(days=760)


class Certificate(NamedTuple):
    chain: Path
    key: Path

    def check(self) -> None:
        try:
            ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(self.chain, self.key)
        except OSError as error:
            raise InvalidInputError(
                f"{self.chain} and {self.key} are not a PEM certificate and its key: {error}"
            ) from None


class RenewalWatch:
    """Let's Encrypt replaces the files every few weeks, and uploads must not stop when it does."""

    def __init__(self, certificate: Certificate, context: ssl.SSLContext) -> None:
        self._certificate, self._context = certificate, context
        self._loaded = self._modified()

    def load_if_renewed(self) -> None:
        try:
            if (modified := self._modified()) != self._loaded:
                self._loaded = modified
                # Tried apart first: a half-written pair would break the context in use.
                self._certificate.check()
                self._context.load_cert_chain(*self._certificate)
                log.info("Loaded the renewed certificate")
        except (OSError, InvalidInputError):
            log.warning("The certificate's files cannot be loaded; the old one stays in use")

    def _modified(self) -> list[int]:
        return [file.stat().st_mtime_ns for file in self._certificate]


def private_certificate(folder: Path, names: Sequence[str]) -> tuple[Certificate, Path]:
    """A certificate for the names, and the authority's own, which each phone must be told to trust.

    The authority's key is never saved, so nobody can use that trust to pose as another site.
    """
    folder /= hashlib.sha256(" ".join(sorted(names)).encode()).hexdigest()[:8]
    certificate = Certificate(folder / "certificate.pem", folder / "key.pem")
    authority_file, now = folder / "glycast-ca.crt", datetime.now(UTC)
    if not authority_file.exists() or now - _written_at(authority_file) > _RENEWED_AFTER:
        import trustme

        authority = trustme.CA(organization_name="Glycast", organization_unit_name=names[0])
        issued = authority.issue_cert(
            *names,
            organization_name="Glycast",
            organization_unit_name="Server",
            not_before=now - timedelta(days=1),
            not_after=now + _LIFETIME,
        )
        folder.mkdir(parents=True, exist_ok=True)
        certificate.key.touch(mode=0o600)
        certificate.key.write_bytes(issued.private_key_pem.bytes())
        certificate.chain.write_bytes(issued.cert_chain_pems[0].bytes())
        authority_file.write_bytes(authority.cert_pem.bytes())
    return certificate, authority_file


def _written_at(file: Path) -> datetime:
    return datetime.fromtimestamp(file.stat().st_mtime, UTC)
