"""How a process with no port tells a container's health check that it is at work."""

from contextlib import suppress

from glycast.settings import Settings

REPORT_SECONDS = 4


def report_well(settings: Settings) -> None:
    # A file that cannot be touched grows old, which says all that is needed.
    with suppress(OSError):
        if settings.health_file:
            settings.health_file.touch()
