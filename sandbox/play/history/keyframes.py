"""Keyframes, which are full copies of a run at some of its steps."""

import bisect
import collections
import copy
import dis
import gc
import sys
import types
from collections.abc import Callable
from typing import Any

import numpy as np

from sandbox.physics.views import snapshot_size
from sandbox.physics.world import World
from sandbox.physics.world_base import WorldBase
from sandbox.play.history.run import Run

MAX_KEYFRAMES = 400


class Keyframe:
    """A copy of a scene's attributes, including its random generator, with a snapshot of each world that they hold."""

    def __init__(self, run: Run, hint: Callable[[str], None]) -> None:
        self.step = run.steps
        self._run_state = (run.grab, dict(run.own_settings), run.values)
        self._attributes, worlds, self.size = _copy_attributes(run, vars(run.scene), hint)
        self._worlds = [(world, world.snapshot()) for world in worlds]
        self.size += sum(snapshot_size(snapshot) for _, snapshot in self._worlds)

    def restore(self, run: Run) -> None:
        """Put a run back to this keyframe. The scene and its worlds stay the same objects, and are changed in place."""
        for world, snapshot in self._worlds:
            world.restore(snapshot)
        attributes = _copy_attributes(run, self._attributes, lambda message: None)[0]
        vars(run.scene).clear()
        vars(run.scene).update(attributes)
        run.steps, run.world, (run.grab, own_settings, run.values) = self.step, run.scene.world, self._run_state
        run.own_settings = dict(own_settings)


def _copy_attributes(
    run: Run, attributes: dict[str, Any], hint: Callable[[str], None]
) -> tuple[dict[str, Any], list[World], int]:
    """Return a deep copy of a scene's attributes, the worlds that they refer to, and the copy's size in bytes.

    The worlds are not copied: `WorldBase.__deepcopy__` adds each to a dictionary in the memo instead. An attribute that
    cannot be copied is shared with the original, and causes a hint.
    """
    worlds: dict[int, World] = {}
    memo: dict[int, Any] = {id(run.scene): run.scene, id(WorldBase): worlds}
    copies, is_live = {}, attributes is vars(run.scene)
    for name, value in attributes.items():
        if is_live and (cause := _hidden_state(value, attributes)):
            hint(f"self.{name} {cause}, which rewinding cannot restore; keep that in a plain attribute")
        known = len(memo)
        try:
            copies[name] = copy.deepcopy(value, memo)
        except Exception as error:
            copies[name] = value
            for key in list(memo)[known:]:
                del memo[key]
            hint(f"self.{name} cannot be copied ({error}), so rewinding leaves it as it is")
    return copies, list(worlds.values()), sum(map(sys.getsizeof, memo.values()))


def _hidden_state(value: Any, attributes: dict[str, Any]) -> str | None:
    """Return the reason why `deepcopy` would silently fail to capture a value's state, or None if it would not."""
    containers = (list, dict, set, collections.deque)
    if isinstance(value, types.FunctionType) and value.__closure__:
        held = gc.get_referents(*value.__closure__)
        assigns = any(step.opname == "STORE_DEREF" for step in dis.get_instructions(value))
        if assigns or any(isinstance(item, containers) for item in held):
            return "is a function that holds state of its own"
    if isinstance(value, types.BuiltinMethodType) and isinstance(value.__self__, containers):
        return f"is a method of a {type(value.__self__).__name__}"
    base = value.base if isinstance(value, np.ndarray) else None
    if base is not None and any(base is other for other in attributes.values()):
        return "is a view of another array"
    return None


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
