"""Limits on how often one caller may ask. Each API process keeps its own count."""

import time
from collections import Counter
from collections.abc import Hashable

from fastapi import Depends, Request

from glycast.domain.errors import RateLimitedError

# A phone that uploads a year of readings one at a time stays under it; a runaway loop does not.
REQUESTS_PER_ACCOUNT_MINUTE = 60_000
# A whole clinic may share one address.
LOGINS_PER_ADDRESS_MINUTE = 120


class RateLimit:
    def __init__(self, per_minute: int) -> None:
        self._per_minute = per_minute
        self._minute = 0
        self._counts: Counter[Hashable] = Counter()

    def count(self, caller: Hashable) -> None:
        """Call it on the event loop."""
        minute, second = divmod(int(time.time()), 60)
        if minute != self._minute:
            self._minute, self._counts = minute, Counter()
        self._counts[caller] += 1
        if self._counts[caller] > self._per_minute:
            raise RateLimitedError(f"Over {self._per_minute:,} requests a minute.", 60 - second)


async def _count_login(request: Request) -> None:
    request.app.state.login_rate.count(request.client and request.client.host)


LoginRate = Depends(_count_login)
