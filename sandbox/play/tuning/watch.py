"""Detecting edits by polling a file's contents, which works however an editor saves the file."""

import time
from pathlib import Path

SETTLE_SECONDS = 0.12
"""How long contents must stay unchanged to count as complete. An editor may empty a file and fill it 50 ms later."""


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
