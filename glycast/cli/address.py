"""Where the service is reached, for commands that print links to it."""

from pathlib import Path

from glycast.settings import Settings

_DEFAULT = "http://127.0.0.1:8000"
_FILE = "address"


def url_of(host: str, port: int, secure: bool) -> str:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"{'https' if secure else 'http'}://{f'[{host}]' if ':' in host else host}:{port}"


def name_in(certificate: Path) -> str | None:
    """A browser takes the certificate under no other name."""
    from cryptography import x509

    extensions = x509.load_pem_x509_certificates(certificate.read_bytes())[0].extensions
    listed = (one.value for one in extensions if isinstance(one.value, x509.SubjectAlternativeName))
    names = (name for each in listed for name in each.get_values_for_type(x509.DNSName))
    return next((name for name in names if "*" not in name), None)


def remember(settings: Settings, url: str) -> None:
    settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    (settings.data_dir / _FILE).write_text(url)


def public_url(settings: Settings) -> str:
    remembered = settings.data_dir / _FILE
    return settings.public_url or (remembered.read_text() if remembered.exists() else _DEFAULT)
