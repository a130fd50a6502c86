"""Work that a process repeats for as long as it lives."""

import logging
import threading
from collections.abc import Callable

from glycast.storage.engine.database import UNAVAILABLE

log = logging.getLogger(__name__)

_REST_AFTER_FAILURE_SECONDS = 1


def repeat(step: Callable[[], object], seconds: float | None) -> Callable[[], None]:
    """Runs the step in a thread of its own after each wait. Gives the call that cuts a wait short.

    It goes by elapsed time, so a clock that is set back holds nothing up.
    """
    woken = threading.Event()

    def loop() -> None:
        while True:
            woken.wait(seconds)
            woken.clear()
            if not attempt(step):
                threading.Event().wait(_REST_AFTER_FAILURE_SECONDS)

    threading.Thread(target=loop, daemon=True).start()
    return woken.set


def attempt(step: Callable[[], object]) -> bool:
    """Logs a failure in our own way, without the exception's message."""
    try:
        step()
    except UNAVAILABLE as error:
        log.warning("The database is unavailable (%s)", type(error).__name__)
    except Exception:
        log.exception("Repeated work failed, and stays due")
    else:
        return True
    return False
