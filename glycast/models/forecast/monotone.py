"""Bounds on weights under which more carbs cannot lower a forecast, nor more insulin raise it.

Every unit has a sign. One that RISES never falls with carbs and never rises with insulin; one that
FALLS does the opposite; a BLIND one sees neither. Sums and increasing activations keep a sign as
long as each weight stays within the bounds given here.
"""

from typing import NamedTuple

import torch
from torch import Tensor, inf

RISES, BLIND, FALLS = 1, 0, -1


class Bounds(NamedTuple):
    lowest: Tensor
    highest: Tensor


def unit_signs(width: int, signed: int) -> list[int]:
    return [BLIND] * (width - signed) + [RISES, FALLS] * (signed // 2)


def dense_bounds(sources: list[int], targets: list[int]) -> Bounds:
    agreement = torch.outer(torch.tensor(targets), torch.tensor(sources))
    free = torch.tensor(sources) == BLIND
    return Bounds(
        torch.where(free | (agreement < 0), -inf, 0), torch.where(free | (agreement > 0), inf, 0)
    )


def lstm_bounds(sources: list[int], cells: list[int]) -> Bounds:
    """For the four gates, in torch's order: input, forget, candidate, output.

    A cell multiplies its gates, and a product keeps their sign only if no factor is negative. The
    candidate alone could be, so in a signed cell it sums nothing but sources of the cell's own
    sign, which are never negative themselves.
    """
    gate = dense_bounds(sources, cells)
    signed = torch.tensor(cells)[:, None] != BLIND
    alike = torch.tensor(cells)[:, None] == torch.tensor(sources)
    lowest = torch.where(signed, 0, gate.lowest)
    highest = torch.where(signed & ~alike, 0, gate.highest)
    return Bounds(
        torch.cat([gate.lowest, gate.lowest, lowest, gate.lowest]),
        torch.cat([gate.highest, gate.highest, highest, gate.highest]),
    )


def lstm_bias_bounds(cells: list[int]) -> Bounds:
    free = torch.full((len(cells),), -inf)
    candidate = torch.where(torch.tensor(cells) == BLIND, -inf, 0)
    return Bounds(torch.cat([free, free, candidate, free]), -free.repeat(4))
