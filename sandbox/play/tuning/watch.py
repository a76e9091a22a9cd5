"""Noticing edits by polling a file's contents, which catches every way of saving."""

import time
from pathlib import Path

SETTLE_SECONDS = 0.12
"""An editor may empty a file, or move it away, and write it some 50 ms later."""


def read_or_none(file: Path) -> bytes | None:
    try:
        return file.read_bytes()
    except OSError:
        return None


class Watch:
    """Tells new contents from those that were last accepted."""

    def __init__(self, contents: bytes | None) -> None:
        self.accepted = self._seen = contents
        self._since = 0.0

    def is_new(self, contents: bytes | None) -> bool:
        if contents != self._seen:
            self._seen, self._since = contents, time.monotonic()
        return contents != self.accepted

    @property
    def settled(self) -> bool:
        """Whether the contents last seen have stayed long enough not to be half of a save."""
        return time.monotonic() - self._since >= SETTLE_SECONDS
