"""Timing the phases of a step."""

import time

PHASES = ("broad phase", "narrow phase", "prepare", "solve", "finish", "swarms")


class Stopwatch:
    """The wall-clock seconds that each phase of the last step took."""

    def __init__(self) -> None:
        self.start()

    def start(self) -> None:
        """Reset the time of every phase to zero, and begin the first lap."""
        self.seconds = dict.fromkeys(PHASES, 0.0)
        self._last = time.perf_counter()

    def lap(self, phase: str) -> None:
        """Add the time since the last lap to a phase."""
        before, self._last = self._last, time.perf_counter()
        self.seconds[phase] += self._last - before
