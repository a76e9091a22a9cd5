"""How fast simulated time runs: pause, single steps, slow motion, and keeping up."""

from collections import deque

from sandbox.physics.accumulator import Accumulator

SPEEDS = (0.05, 0.1, 0.25, 0.5, 1.0, 2.0)
STEPPING_BUDGET = 0.05
"""Seconds of one frame after which no further step is begun, so that the window still answers."""


class Pacing:
    def __init__(self) -> None:
        self.paused = False
        self.speed = 1.0
        self._accumulator = Accumulator()
        self._single_steps = 0
        self._frames: deque[tuple[float, float, bool]] = deque(maxlen=20)

    def change_speed(self, notches: int) -> None:
        self.speed = SPEEDS[min(max(SPEEDS.index(self.speed) + notches, 0), len(SPEEDS) - 1)]

    def step_once(self) -> None:
        self.paused = True
        self._single_steps += 1

    def due(self, seconds: float, dt: float) -> int:
        """The steps to take in a frame that comes `seconds` after the last."""
        if self.paused:
            steps, self._single_steps = self._single_steps, 0
            self._frames.clear()
            self._accumulator.backlog = dt * (1 - 1e-6)  # What is shown while paused is the last step itself.
            return steps
        return self._accumulator.take(seconds * self.speed, dt)

    def taken(self, steps: int, seconds: float, dt: float) -> None:
        """Note how many of the due steps there was time for."""
        if not self.paused:
            self._frames.append((steps * dt, seconds, (steps + 1) * dt <= seconds * self.speed))

    @property
    def backlog(self) -> float:
        """Simulated seconds by which the last step lags behind the clock."""
        return self._accumulator.backlog

    @property
    def overload(self) -> float | None:
        """The speed that is really reached, if most recent frames have had to drop steps."""
        if len(self._frames) < 4 or 2 * sum(short for _, _, short in self._frames) <= len(self._frames):
            return None
        return sum(frame[0] for frame in self._frames) / sum(frame[1] for frame in self._frames)
