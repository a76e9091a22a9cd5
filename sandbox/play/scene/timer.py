"""A countdown in simulated time. A scene polls its timers, because callbacks could not be rewound."""

from sandbox.physics.world import World


class Timer:
    """A countdown in simulated seconds. Create one with `Scene.after`."""

    __slots__ = ("_end", "_start", "_world")

    def __init__(self, world: World, seconds: float) -> None:
        self._world, self._start, self._end = world, world.time, world.time + seconds

    def __repr__(self) -> str:
        return f"<Timer with {self.left:.2f} s left>"

    @property
    def left(self) -> float:
        """The time that remains, in seconds. It is 0 once the timer is done."""
        return 0.0 if self.done else self._end - self._world.time

    @property
    def done(self) -> bool:
        """Whether the timer has run out."""
        return self._is_done_at(self._world.time)

    @property
    def rings(self) -> bool:
        """Whether the timer has just run out. This is True only in the first `update` in which `done` is True."""
        return self.done and not self._is_done_at(self._world.time - self._world.dt)

    def _is_done_at(self, time: float) -> bool:
        """Return True if the timer has run out at `time`. A timer lasts at least one step."""
        tolerance = 1e-3 * self._world.dt  # Round-off can leave the world's time just short of the end.
        return time > self._start + tolerance and time + tolerance >= self._end
