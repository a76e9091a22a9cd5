"""Detecting edits by polling a file's contents or its time of change, which works however an editor saves the file."""

import stat
import time
from pathlib import Path

SETTLE_SECONDS = 0.12
"""How long contents must stay unchanged to count as complete. An editor may empty a file and fill it 50 ms later."""
RECENT_SECONDS = 2.0
"""The age below which a file may be edited again without getting a new time, on a file system with a coarse clock."""


def read_or_none(file: Path) -> bytes | None:
    try:
        return file.read_bytes()
    except OSError:
        return None


class Watch:
    """A tracker of one file's contents, which compares each reading with the `accepted` contents."""

    def __init__(self, contents: bytes | None) -> None:
        self.accepted = self._seen = contents
        self._since = 0.0

    def is_new(self, contents: bytes | None) -> bool:
        """Record the file's latest contents, and return True if they differ from the accepted contents."""
        if contents != self._seen:
            self._seen, self._since = contents, time.monotonic()
        return contents != self.accepted

    @property
    def settled(self) -> bool:
        """Whether the latest contents have stayed unchanged for long enough to be a finished save."""
        return time.monotonic() - self._since >= SETTLE_SECONDS


def time_of_change(file: Path) -> int | None:
    """Return the time of a file's last change, in nanoseconds. Return None for a missing or empty file, or a device."""
    try:
        status = file.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns if stat.S_ISREG(status.st_mode) and status.st_size else None


def is_recent(changed_at: int | None) -> bool:
    """Return True if a file's time of change is so recent that another edit might leave it as it is."""
    return changed_at is not None and changed_at > 1e9 * (time.time() - RECENT_SECONDS)
