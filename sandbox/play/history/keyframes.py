"""Keyframes, which hold the whole state of a run at some of its steps."""

import bisect

import numpy as np

from sandbox.physics.views import snapshot_size
from sandbox.play.history.run import Run
from sandbox.play.objects.saved_objects import SavedObjects

MAX_KEYFRAMES = 400
MIN_PERIOD, MAX_PERIOD = 15, 120
"""The minimum and maximum number of steps between two keyframes."""
BYTES_PER_STEP = 60_000
"""The number of bytes of keyframe to copy per step, on average. A larger world therefore gets fewer keyframes."""


class Keyframe:
    """The state of every object that a scene's attributes lead to, with a snapshot of each world among them."""

    def __init__(self, run: Run) -> None:
        self.step = run.steps
        self.saved = SavedObjects([vars(run.scene)], ignored=[run.scene, run.scene._reads, run.key_use])
        self._run_state = (run.world, run.grab, dict(run.own_settings), run.values, run.revision)
        self._worlds = [(world, world.snapshot()) for world in self.saved.worlds]
        self.size = self.saved.size + sum(snapshot_size(snapshot) for _, snapshot in self._worlds)
        """An estimate of the memory that the keyframe takes, in bytes."""
        self.period = min(max(self.size // BYTES_PER_STEP, 2 * MIN_PERIOD), MAX_PERIOD)
        """The number of steps after which the next keyframe is normally due."""

    def restore(self, run: Run) -> None:
        """Put a run back to this keyframe. The scene, its worlds and its other objects are changed in place."""
        for world, snapshot in self._worlds:
            world.restore(snapshot)
        self.saved.restore()
        run.steps, (run.world, run.grab, own_settings, run.values, run.revision) = self.step, self._run_state
        run.own_settings = dict(own_settings)


class Keyframes:
    """The keyframes of one run, sorted by step."""

    def __init__(self) -> None:
        self._frames: list[Keyframe] = []
        self.steps: list[int] = []
        """The step of each keyframe."""
        self.size = 0
        """The memory that the keyframes use, in bytes."""

    def at_or_before(self, step: int) -> Keyframe:
        """Return the last keyframe at or before a step, or the first keyframe if all are later."""
        return self._frames[max(bisect.bisect(self.steps, step) - 1, 0)]

    def add(self, frame: Keyframe) -> None:
        place = bisect.bisect(self.steps, frame.step)
        self._frames.insert(place, frame)
        self.steps.insert(place, frame.step)
        self.size += frame.size

    def keep(self, first: int, last: int) -> None:
        """Discard the keyframes outside the steps from `first` to `last`, both included."""
        self._frames = [frame for frame in self._frames if first <= frame.step <= last]
        self.steps, self.size = [frame.step for frame in self._frames], sum(frame.size for frame in self._frames)

    def thin(self, budget: int, now: int, mark: int) -> None:
        """Discard keyframes until they fit in `budget` bytes and number at most `MAX_KEYFRAMES`.

        The next to go is the keyframe that leaves the smallest gap relative to its distance from the step `now`. The
        keyframe at the step `mark` goes last, and the first keyframe always stays.
        """
        while len(self._frames) > 1 and (self.size > budget or len(self._frames) > MAX_KEYFRAMES):
            steps = np.array([*self.steps, max(now, self.steps[-1])])
            before, candidates, after = steps[:-2], steps[1:-1], steps[2:]
            costs = np.where(candidates == mark, np.inf, (after - before) / (abs(now - candidates) + 1))
            place = 1 + int(costs.argmin())
            self.size -= self._frames.pop(place).size
            del self.steps[place]
