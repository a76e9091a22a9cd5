"""The pace of simulated time against real time: pausing, single steps, slow motion and overload."""

from collections import deque

from sandbox.physics.accumulator import Accumulator

SPEEDS = (0.05, 0.1, 0.25, 0.5, 1.0, 2.0)
STEPPING_BUDGET = 0.05
"""The real time after which a frame starts no further step, in seconds. The limit keeps the window responsive."""


class Pacing:
    """The playback speed and pause state, which decide how many steps each frame takes."""

    def __init__(self) -> None:
        self.paused = False
        self.speed = 1.0
        self._accumulator = Accumulator()
        self._single_steps = 0
        self._frames: deque[tuple[float, float, bool]] = deque(maxlen=20)
        """The simulated seconds and real seconds of each recent frame, and whether that frame dropped a step."""

    def change_speed(self, notches: int) -> None:
        """Move the speed up or down the list `SPEEDS` by a number of entries."""
        self.speed = SPEEDS[min(max(SPEEDS.index(self.speed) + notches, 0), len(SPEEDS) - 1)]

    def step_once(self) -> None:
        """Pause, and ask for one step in the next frame."""
        self.paused = True
        self._single_steps += 1

    def due(self, seconds: float, dt: float) -> int:
        """Return the number of steps to take in a frame that comes `seconds` after the previous frame."""
        if self.paused:
            steps, self._single_steps = self._single_steps, 0
            self._frames.clear()
            # A backlog of almost a whole step makes the interpolation show the latest step.
            self._accumulator.backlog = dt * (1 - 1e-6)
            return steps
        return self._accumulator.take(seconds * self.speed, dt)

    def taken(self, steps: int, seconds: float, dt: float) -> None:
        """Record how many of the due steps the frame had time for, so that `overload` can be measured."""
        if not self.paused:
            self._frames.append((steps * dt, seconds, (steps + 1) * dt <= seconds * self.speed))

    @property
    def backlog(self) -> float:
        """The simulated time by which the latest step lags behind the clock, in seconds."""
        return self._accumulator.backlog

    @property
    def overload(self) -> float | None:
        """The playback speed actually reached if most recent frames dropped steps, or else None."""
        if len(self._frames) < 4 or 2 * sum(short for _, _, short in self._frames) <= len(self._frames):
            return None
        return sum(frame[0] for frame in self._frames) / sum(frame[1] for frame in self._frames)
