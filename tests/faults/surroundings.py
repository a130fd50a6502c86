"""A clock and a disk that belong to the service under test alone."""

import os
import re
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.support.requirements import unavailable


class Clock:
    """Processes started with `env` follow it. Their monotonic clock is left as it is."""

    def __init__(self, folder):
        found = sorted(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"))
        self._file, self.jumps, self._offset, self._furthest = folder / "clock", 0, 0, 0
        self.env = {
            "LD_PRELOAD": str(found[0]) if found else unavailable("libfaketime"),
            "FAKETIME_TIMESTAMP_FILE": str(self._file),
            "FAKETIME_NO_CACHE": "1",
            "FAKETIME_DONT_FAKE_MONOTONIC": "1",
            # Left on, threads that wait for the GIL spin, and run twenty times slower.
            "FAKETIME_FORCE_MONOTONIC_FIX": "0",
            "NO_FAKE_STAT": "1",
        }
        self.set(int(time.time()))

    @staticmethod
    def tidy_after(pid):
        """libfaketime leaves these behind in a process that is killed."""
        for name in (f"faketime_shm_{pid}", f"sem.faketime_sem_{pid}"):
            Path("/dev/shm", name).unlink(missing_ok=True)

    def now(self):
        return int(time.time()) + self._offset

    def furthest(self):
        return max(self._furthest, self.now())

    def set(self, instant):
        # Counted on both sides, so that whoever was at work during the change sees a difference.
        self.jumps += 1
        self._furthest, self._offset = self.furthest(), instant - int(time.time())
        partial = self._file.with_suffix(".partial")
        partial.write_text(f"{self._offset:+d}\n")
        partial.replace(self._file)
        self.jumps += 1


@contextmanager
def scratch_volume(megabytes):
    with tempfile.TemporaryDirectory() as folder:
        mount = ["mount", "-t", "tmpfs", "-o", f"size={megabytes}m", "tmpfs", folder]
        if subprocess.run(mount, capture_output=True).returncode:
            unavailable("the right to mount a tmpfs")
        try:
            yield Path(folder)
        finally:
            subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def filled(volume):
    assert volume.is_mount()
    with tempfile.TemporaryFile(dir=volume, buffering=0) as filler:

        def top_up():
            with suppress(OSError):
                for _ in range(os.statvfs(volume).f_blocks):
                    filler.write(bytes(2**20))

        top_up()
        yield top_up


def peak_mb(pid):
    """The most resident memory that the process has held, or 0 once it has ended."""
    with suppress(OSError, TypeError):
        return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024
    return 0


def forget_peak(pid):
    with suppress(OSError):
        Path(f"/proc/{pid}/clear_refs").write_text("5")
