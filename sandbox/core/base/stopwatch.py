"""Where the time of the last step went."""

import time

PHASES = ("broad phase", "narrow phase", "prepare", "solve", "finish", "swarms")


class Stopwatch:
    def __init__(self) -> None:
        self.start()

    def start(self) -> None:
        self.seconds = dict.fromkeys(PHASES, 0.0)
        self._last = time.perf_counter()

    def lap(self, phase: str) -> None:
        """Count the time since the last lap towards a phase."""
        before, self._last = self._last, time.perf_counter()
        self.seconds[phase] += self._last - before
