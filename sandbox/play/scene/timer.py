"""Waiting for a moment of simulated time. A timer is asked, and calls nothing back, so that it can be rewound."""

from sandbox.physics.world import World


class Timer:
    """Counts down simulated seconds. Get one from `Scene.after`."""

    __slots__ = ("_end", "_start", "_world")

    def __init__(self, world: World, seconds: float) -> None:
        self._world, self._start, self._end = world, world.time, world.time + seconds

    def __repr__(self) -> str:
        return f"<Timer with {self.left:.2f} s left>"

    @property
    def left(self) -> float:
        """Seconds to go; 0 once it is done."""
        return 0.0 if self.done else self._end - self._world.time

    @property
    def done(self) -> bool:
        """Whether its time is up."""
        return self._is_up(self._world.time)

    @property
    def rings(self) -> bool:
        """True in just one `update`: the first in which it is done."""
        return self.done and not self._is_up(self._world.time - self._world.dt)

    def _is_up(self, time: float) -> bool:
        """It lasts at least one step. The sum of many steps may fall just short of a round figure."""
        slack = 1e-3 * self._world.dt
        return time > self._start + slack and time + slack >= self._end
