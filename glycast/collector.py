"""Python's garbage collector, set for a process that serves for a long time."""

import gc


def spare_what_is_loaded() -> None:
    """Otherwise each large batch makes the collector walk everything that was imported."""
    gc.freeze()
    gc.set_threshold(20_000)
