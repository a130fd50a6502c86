import asyncio
import gzip
from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from glycast.api.http.compression import inflating


@given(st.binary(max_size=50), st.integers(0, 30_000), st.lists(st.integers(0, 2000), max_size=6))
def test_a_body_inflates_to_itself_wherever_it_is_cut(text, times, cuts):
    zipped = gzip.compress(text * times, 1)
    edges = [0, *sorted(cuts), None]
    pieces = [zipped[start:end] for start, end in pairwise(edges)]

    async def receive():
        return {"type": "http.request", "body": pieces.pop(0), "more_body": bool(pieces)}

    async def read():
        receive_inflated, messages = inflating(receive, "gzip"), [{"body": b"", "more_body": True}]
        while messages[-1]["more_body"]:
            messages.append(await receive_inflated())
        return b"".join(message["body"] for message in messages)

    assert asyncio.run(read()) == text * times
