"""Log lines that hold no health data and no secret."""

import logging
import time
import traceback
from typing import Any


class PrivateFormatter(logging.Formatter):
    """Gives where an exception came from but not its message, which can quote what caused it."""

    converter = staticmethod(time.gmtime)

    def formatException(self, ei: Any) -> str:  # noqa: N802
        lines, seen = [], set()
        error: BaseException | None = ei[1]
        while error is not None and id(error) not in seen:
            seen.add(id(error))
            lines += [f"{type(error).__module__}.{type(error).__qualname__}, raised at:\n"]
            lines += traceback.format_tb(error.__traceback__)
            error = error.__cause__ or error.__context__
        return "".join(lines).rstrip()


def configure_logging() -> None:
    handler = logging.StreamHandler()
    layout = "%(asctime)s %(levelname)s %(name)s: %(message)s"
    handler.setFormatter(PrivateFormatter(layout, "%Y-%m-%dT%H:%M:%SZ"))
    # Other libraries log addresses and payloads below WARNING.
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("glycast").setLevel(logging.INFO)
