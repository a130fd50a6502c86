"""Log lines as JSON, holding no health data and no secret."""

import json
import logging
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any

# The request or job that this thread is working for.
current_id: ContextVar[str | None] = ContextVar("current_id", default=None)


class PrivateFormatter(logging.Formatter):
    """Gives where an exception came from but not its message, which can quote what caused it."""

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "message": record.getMessage(),
            **getattr(record, "fields", {}),
        }
        if working_for := current_id.get():
            line["id"] = working_for
        if record.exc_info:
            line["exceptions"] = _places(record.exc_info[1])
        return json.dumps(line)


def configure_logging() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(PrivateFormatter())
    # Other libraries log addresses and payloads below WARNING.
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("glycast").setLevel(logging.INFO)
    logging.captureWarnings(True)


def _places(error: BaseException | None) -> list[dict[str, Any]]:
    places, seen = [], set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        frames = traceback.extract_tb(error.__traceback__)
        name = f"{type(error).__module__}.{type(error).__qualname__}"
        places.append({"type": name, "at": [f"{f.filename}:{f.lineno} {f.name}" for f in frames]})
        error = error.__cause__ or error.__context__
    return places
