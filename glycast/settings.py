"""The `GLYCAST_*` environment variables."""

import os
from pathlib import Path
from typing import Annotated, Any

from platformdirs import user_data_path
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    IPvAnyNetwork,
    SecretStr,
    ValidationError,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from glycast.domain.errors import InvalidInputError

LocalPath = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]
_CommaSeparated = BeforeValidator(
    lambda v: v.replace(",", " ").split() if isinstance(v, str) else v
)


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="GLYCAST_", env_ignore_empty=True, hide_input_in_errors=True, frozen=True
    )

    data_dir: LocalPath = Field(default_factory=lambda: user_data_path("glycast"))
    database_url: SecretStr | None = None
    redis_url: SecretStr | None = None
    # Where users reach the service; links are made from it.
    public_url: str | None = None

    # Private networks that notifications may be sent into, such as 192.168.1.0/24.
    notify_networks: Annotated[tuple[IPvAnyNetwork, ...], NoDecode, _CommaSeparated] = ()

    # For pushing alerts to an operator's own phone app: Firebase's service account, as its JSON.
    fcm_credentials: SecretStr | None = None
    fcm_url: str = "https://fcm.googleapis.com"
    # And Apple's signing key as its .p8 text, with its id, the team's id and the app's bundle id.
    apns_key: SecretStr | None = None
    apns_key_id: str | None = None
    apns_team_id: str | None = None
    apns_topic: str | None = None
    apns_url: str = "https://api.push.apple.com"
    # Whether Apple lets the app send critical alerts, which sound on a silenced phone.
    apns_critical: bool = False

    # An Apprise mailtos:// address, for password resets.
    mail_url: SecretStr | None = None
    # Encrypts the logins for Dexcom Share and LibreLinkUp. Unset, it is a file in the data folder.
    vendor_key: SecretStr | None = None
    # A server that stands in for both vendors, for tests.
    vendor_url: str | None = None
    # A worker or scheduler touches it while it is well, for a container's health check.
    health_file: Path | None = None
    # None keeps data for ever.
    retention_days: int | None = Field(None, ge=1, le=36_500)

    food_table: Path | None = None
    # Where barcodes are looked up; "off" looks none up.
    open_food_facts_url: str = "https://world.openfoodfacts.org"
    llm_url: str | None = None
    llm_model: str | None = None
    llm_api_key: SecretStr | None = None
    # A model on huggingface.co, or a folder that holds one; None takes the default.
    speech_model: str | None = None

    def __init__(self, **values: Any) -> None:
        try:
            super().__init__(_secrets_dir=os.environ.get("GLYCAST_SECRETS_DIR") or None, **values)
        except ValidationError as invalid:
            causes = (f"GLYCAST_{str(e['loc'][0]).upper()}: {e['msg']}" for e in invalid.errors())
            raise InvalidInputError("; ".join(causes)) from None
