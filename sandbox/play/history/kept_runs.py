"""Keeping the run before the last restart, so that the timeline can be dragged back into it."""

from sandbox.play.history.timeline import Timeline
from sandbox.play.scene.scene import Scene

KEPT_FRACTION = 0.25
"""The fraction of the memory for rewinding that a run may go on using after a restart."""
MIN_SECONDS = 1.0
"""The simulated time that a run must have lasted to displace the kept run, so that restarting twice loses nothing."""


class KeptRuns:
    """The run next to the present run. It is the `earlier` run, or the `later` one after the user has gone back.

    Steps are counted from the start of the present run. Step -1 is the last step of the earlier run, and the step after
    the present run's end is the first step of the later run.
    """

    def __init__(self, budget: int) -> None:
        self._budget = budget
        self.earlier: Timeline | None = None
        self.later: Timeline | None = None

    def budget(self) -> int:
        """Return the memory that the present run's history may use, in bytes."""
        kept = self.earlier or self.later
        return self._budget - (kept.size if kept else 0)

    def restart(self, ended: Timeline | None, scene: type[Scene]) -> None:
        """Keep the run that a restart has just ended. A run of other code than that of `scene` cannot be kept."""
        if ended and ended.log.end and not (self.earlier and ended.log.end * ended.run.world.dt < MIN_SECONDS):
            ended.shrink(int(self._budget * KEPT_FRACTION))
            self.earlier = ended if ended.size <= self._budget / 2 else None
        if self.earlier and type(self.earlier.run.scene) is not scene:
            self.earlier = None
        self.later = None

    def reach(self, present: Timeline) -> tuple[int, int]:
        """Return the first and the last step that can be reached from the present run."""
        return present.log.first - _length_of(self.earlier), present.log.end + _length_of(self.later)

    def locate(self, present: Timeline, step: int) -> tuple[Timeline, int]:
        """Return the run that a step lies in, and the step's number there. That run takes the present run's place."""
        if step < present.log.first and (found := self.earlier):
            self.earlier, self.later = None, present
            return found, found.log.end + 1 + step - present.log.first
        if step > present.log.end and (found := self.later):
            self.earlier, self.later = present, None
            return found, found.log.first + step - present.log.end - 1
        return present, step


def _length_of(timeline: Timeline | None) -> int:
    """Return the number of steps of a run that can be reached, counting its first."""
    return timeline.log.end + 1 - timeline.log.first if timeline else 0
