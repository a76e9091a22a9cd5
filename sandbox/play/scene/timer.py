"""Countdowns in simulated time. A scene polls its timers, so that nothing runs outside its `update`."""

from sandbox.physics.world import World


class Clock:
    """The simulated time of a scene. Unlike a world's time, it runs on when the scene replaces its world."""

    __slots__ = ("_offset", "_world")

    def __init__(self, world: World) -> None:
        self._world, self._offset = world, 0.0

    @property
    def time(self) -> float:
        """The simulated time since the start, in seconds."""
        return self._world.time + self._offset

    @property
    def dt(self) -> float:
        """The length of one step, in seconds."""
        return self._world.dt

    def continue_in(self, world: World) -> None:
        """Follow another world's time from here on."""
        self._offset, self._world = self.time - world.time, world


class Timer:
    """A countdown in simulated seconds. Create one with `Scene.after`."""

    __slots__ = ("_clock", "_end", "_start")

    def __init__(self, world: World | Clock, seconds: float) -> None:
        self._clock, self._start = world, world.time
        self._end = self._start + seconds

    def __repr__(self) -> str:
        return f"<Timer with {self.left:.2f} s left>"

    @property
    def left(self) -> float:
        """The time that remains, in seconds. It is 0 once the timer is done."""
        return 0.0 if self.done else self._end - self._clock.time

    @property
    def done(self) -> bool:
        """Whether the timer has run out."""
        return self._is_done_at(self._clock.time)

    @property
    def rings(self) -> bool:
        """Whether the timer has just run out. This is True only in the first `update` in which `done` is True."""
        return self.done and not self._is_done_at(self._clock.time - self._clock.dt)

    def _is_done_at(self, time: float) -> bool:
        """Return True if the timer has run out at `time`. A timer lasts at least one step."""
        tolerance = 1e-3 * self._clock.dt  # Round-off can leave the time just short of the end.
        return time > self._start + tolerance and time + tolerance >= self._end
