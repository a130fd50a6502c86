"""An item's version, as `ETag` and `If-Match` carry it."""

import re
from typing import Annotated

from fastapi import Depends, Header

# No item has it, so a tag that we never gave out matches nothing.
_NO_VERSION = -1


async def _seen_version(
    if_match: Annotated[
        str | None,
        Header(description="The `version` that was read. If it has changed, the answer is 412"),
    ] = None,
) -> int | None:
    if if_match is None or if_match.strip() == "*":
        return None
    tag = re.fullmatch(r'(?:W/)?"?([0-9]{1,18})"?', if_match.strip())
    return int(tag[1]) if tag else _NO_VERSION


SeenVersion = Annotated[int | None, Depends(_seen_version)]


def etag(version: int) -> dict[str, str]:
    return {"ETag": f'"{version}"'}
