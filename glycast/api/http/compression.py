"""Compressed request bodies, inflated a piece at a time so that the limits see their true size."""

import zlib

from starlette.exceptions import HTTPException
from starlette.types import Message, Receive

_ENCODINGS = ("gzip", "x-gzip", "deflate")
_EITHER_HEADER = 32 + zlib.MAX_WBITS
_PIECE_BYTES = 256 * 1024


def inflating(receive: Receive, encoding: str) -> Receive:
    inflater, more_to_receive = zlib.decompressobj(_EITHER_HEADER), True

    async def receive_inflated() -> Message:
        nonlocal more_to_receive
        if encoding not in _ENCODINGS:
            raise HTTPException(415, "Content-Encoding: must be gzip or deflate, or left out")
        compressed = inflater.unconsumed_tail
        if not compressed and (more_to_receive or inflater.eof):
            if (message := await receive())["type"] != "http.request":
                return message
            compressed, more_to_receive = message.get("body", b""), message.get("more_body", False)
        try:
            piece = inflater.decompress(compressed, _PIECE_BYTES)
        except zlib.error:
            raise HTTPException(400, f"body: is not valid {encoding}") from None
        if inflater.unused_data:
            raise HTTPException(400, f"body: goes on after the end of its {encoding} stream")
        if not (piece or inflater.eof or more_to_receive):
            raise HTTPException(400, f"body: its {encoding} stream is cut short")
        more = more_to_receive or not inflater.eof
        return {"type": "http.request", "body": piece, "more_body": more}

    return receive_inflated
