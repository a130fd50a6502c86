"""One attempt to reach an outside service, bounded in where it goes, how long and how much."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait

from glycast.domain.errors import InvalidInputError
from glycast.notifications import network_guard
from glycast.notifications.network_guard import Guard, Networks

# For the whole exchange. A time-out on each read never ends one that comes a byte at a time.
DEADLINE_SECONDS = 15


class NotDeliveredError(Exception):
    """It is worth trying again. The message holds no secret."""


def attempt(work: Callable[[], None], allowed: Networks) -> None:
    """Runs `work` on a thread of its own, whose connections are cut at the deadline."""
    guard = Guard(allowed)
    outcome: Future[None] = Future()

    def run() -> None:
        try:
            with network_guard.guarded(guard):
                work()
        except Exception as error:
            outcome.set_exception(error)
        else:
            outcome.set_result(None)

    threading.Thread(target=run, name="exchange", daemon=True).start()
    is_in_time = wait([outcome], DEADLINE_SECONDS).done
    guard.cut_connections()
    if not is_in_time:
        raise NotDeliveredError(f"The service did not answer within {DEADLINE_SECONDS} seconds.")
    if guard.has_refused and outcome.exception():
        raise InvalidInputError(f"The address {network_guard.REFUSAL}.")
    outcome.result()
