"""Requests to a vendor, on connections that are kept open, and bounded in time and size.

Both libraries would wait for ever, and pylibrelinkup would shake hands anew for every reading.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from http.cookiejar import DefaultCookiePolicy
from typing import Any

import requests
import urllib3
from requests.adapters import HTTPAdapter

from glycast.domain.vendors import Trouble, VendorError

CONNECTIONS_PER_HOST = 32
DEADLINE_SECONDS = 10
# A day of readings is 40 KB.
_MOST_BYTES = 2**21
# The vendors' firewalls answer with the last two.
_LIMITED = (429, 430, 476)


def post(url: str, **options: Any) -> requests.Response:
    """pydexcom calls this in place of its own session's."""
    return request("POST", url, **options)


def request(method: str, url: str, **options: Any) -> requests.Response:
    deadline = time.monotonic() + DEADLINE_SECONDS
    # A redirect could send a password to another host.
    options |= {"timeout": DEADLINE_SECONDS, "allow_redirects": False, "stream": True}
    with _session().request(method, url, **options) as response:
        body = bytearray()
        while part := response.raw.read1(2**16, decode_content=True):
            body += part
            if len(body) > _MOST_BYTES or time.monotonic() > deadline:
                raise VendorError(Trouble.UNREACHABLE)
        response.raw.release_conn()
        response._content = bytes(body)
    if response.status_code in _LIMITED:
        raise refusal(response)
    return response


def refusal(response: requests.Response) -> VendorError:
    if response.status_code not in (403, *_LIMITED):
        return VendorError(Trouble.UNREACHABLE)
    wait = response.headers.get("Retry-After", "")
    return VendorError(Trouble.LIMITED, int(wait) if wait.isdecimal() else 0)


@contextmanager
def failures_as_trouble() -> Iterator[None]:
    try:
        yield
    except requests.HTTPError as error:
        assert error.response is not None
        raise refusal(error.response) from None
    except (OSError, urllib3.exceptions.HTTPError):
        raise VendorError(Trouble.UNREACHABLE) from None
    except (ValueError, LookupError, TypeError, AttributeError):
        # This is what JSON of another shape raises, in the libraries and here.
        raise VendorError(Trouble.OUTDATED) from None


@cache
def _session() -> requests.Session:
    session = requests.Session()
    # It serves every patient, so no cookie of one may go out with the request of another.
    session.cookies.set_policy(DefaultCookiePolicy(allowed_domains=()))
    for scheme in ("http://", "https://"):
        session.mount(scheme, HTTPAdapter(pool_connections=16, pool_maxsize=CONNECTIONS_PER_HOST))
    return session
