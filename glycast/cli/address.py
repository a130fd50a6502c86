"""Where the service is reached, for commands that print links to it."""

from glycast.settings import Settings

_DEFAULT = "http://127.0.0.1:8000"
_FILE = "address"


def url_of(host: str, port: int, secure: bool) -> str:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"{'https' if secure else 'http'}://{f'[{host}]' if ':' in host else host}:{port}"


def remember(settings: Settings, url: str) -> None:
    settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    (settings.data_dir / _FILE).write_text(url)


def public_url(settings: Settings) -> str:
    remembered = settings.data_dir / _FILE
    return settings.public_url or (remembered.read_text() if remembered.exists() else _DEFAULT)
