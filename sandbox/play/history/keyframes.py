"""Keyframes, which hold the whole state of a run at some of its steps."""

import bisect

from sandbox.physics.views import snapshot_size
from sandbox.play.history.run import Run
from sandbox.play.objects.saved_objects import SavedObjects

MAX_KEYFRAMES = 400


class Keyframe:
    """The state of every object that a scene's attributes lead to, with a snapshot of each world among them."""

    def __init__(self, run: Run) -> None:
        self.step = run.steps
        self.saved = SavedObjects([vars(run.scene)], ignored=[run.scene, run.scene._reads])
        self._run_state = (run.world, run.grab, dict(run.own_settings), run.values, run.revision)
        self._worlds = [(world, world.snapshot()) for world in self.saved.worlds]
        self.size = self.saved.size + sum(snapshot_size(snapshot) for _, snapshot in self._worlds)
        """An estimate of the memory that the keyframe takes, in bytes."""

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

    @property
    def size(self) -> int:
        """The memory that the keyframes use, in bytes."""
        return sum(frame.size for frame in self._frames)

    @property
    def steps(self) -> list[int]:
        return [frame.step for frame in self._frames]

    def at_or_before(self, step: int) -> Keyframe:
        """Return the last keyframe at or before a step, or the first keyframe if all are later."""
        return self._frames[max(bisect.bisect(self._frames, step, key=lambda frame: frame.step) - 1, 0)]

    def add(self, frame: Keyframe) -> None:
        bisect.insort(self._frames, frame, key=lambda frame: frame.step)

    def keep(self, first: int, last: int) -> None:
        """Discard the keyframes outside the steps from `first` to `last`, both included."""
        self._frames = [frame for frame in self._frames if first <= frame.step <= last]

    def thin(self, budget: int, now: int, mark: int) -> None:
        """Discard keyframes until they fit in `budget` bytes and number at most `MAX_KEYFRAMES`.

        The next to go is the keyframe that leaves the smallest gap relative to its distance from the step `now`. The
        keyframe at the step `mark` goes last, and the first keyframe always stays.
        """
        size = self.size
        while len(self._frames) > 1 and (size > budget or len(self._frames) > MAX_KEYFRAMES):
            steps = self.steps
            gaps = zip(steps, steps[1:], [*steps[2:], max(now, steps[-1])], strict=False)
            costs = [(step == mark, (after - before) / (abs(now - step) + 1)) for before, step, after in gaps]
            size -= self._frames.pop(1 + costs.index(min(costs))).size
