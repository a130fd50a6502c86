import threading
import time
from contextlib import closing

import pytest

from glycast.services.startup import connect


@pytest.mark.parametrize("settings", ["sqlite"], indirect=True)
@pytest.mark.parametrize("from_elsewhere", [False, True])
def test_a_write_gets_in_between_the_slices_of_a_long_one(settings, db, from_elsewhere):
    slices, enough = [], threading.Event()

    def write_in_slices():
        while not enough.is_set() and len(slices) < 500:
            with db.write(durable=False):
                slices.append(None)
                time.sleep(0.02)

    long_write = threading.Thread(target=write_in_slices)
    long_write.start()
    waited_for = []
    # A second Database shares no lock with the first but the files', as another process would.
    with closing(connect(settings)) as elsewhere:
        for _ in range(9):
            time.sleep(0.01)
            before = len(slices)
            with (elsewhere if from_elsewhere else db).write(durable=False):
                waited_for.append(len(slices) - before)
    enough.set()
    long_write.join()
    assert len(slices) < 500 and sorted(waited_for)[4] <= 1
