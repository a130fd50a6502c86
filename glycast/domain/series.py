"""Many readings or entries of one type, of which most differ only in their time."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from glycast.domain.entries import Entry, Reading


class Series(NamedTuple):
    """Each of `times` has the item that `which` names. The items themselves are at time zero."""

    items: Sequence[Reading | Entry]
    times: NDArray[np.int64]
    which: NDArray[np.intp]
