"""The log of a run: its input and actions by step, and a fingerprint of the world at each step."""

import array
import copy
import functools
import math
import struct
from collections.abc import Callable, Mapping
from typing import Any

from sandbox.physics.fingerprint import fingerprint, legacy_fingerprint
from sandbox.physics.world import World
from sandbox.play.history.actions import Action, Retune, Stroke
from sandbox.play.scene.input import KEYS, Input
from sandbox.play.scene.revisions import Revision

_INPUT = struct.Struct("<H11d")
"""One packed input: a bit for each key, then the cursor, the wheel's turn, the stick and the ray."""


class Log:
    """Everything that is needed to replay a run, and to check that the replay is exact.

    At step n, fingerprint n is taken first. Then the actions of step n are applied. Then input n drives the step from n
    to n + 1.
    """

    def __init__(self, values: Mapping[str, Any], seed: int, held: Input) -> None:
        self.values, self.seed = dict(values), seed
        self.held = held
        """The input at the start of the run. Its keys were already down, so they do not count as presses."""
        self.revision: Revision | None = None
        """The revision of the scene's code with which the run began, or None to begin with the newest."""
        self.first = 0
        """The oldest step that is still in the log."""
        self.actions: dict[int, tuple[Action, ...]] = {}
        self.fingerprints = array.array("I")
        self.is_legacy = False
        """Whether the fingerprints came from a recording of format version 1, which used `legacy_fingerprint`."""
        self.unfinished: Input | None = None
        """The input of the step after `end`, if the scene failed during that step."""
        self._inputs = bytearray()
        self._action_bytes = 0

    @property
    def end(self) -> int:
        """The step that the last logged input leads to."""
        return self.first + len(self._inputs) // _INPUT.size

    @property
    def size(self) -> int:
        """The approximate memory that the log uses, in bytes."""
        return len(self._inputs) + 4 * len(self.fingerprints) + self._action_bytes

    def add_input(self, given: Input) -> None:
        self.unfinished = None
        self._inputs += _packed(given)

    def input_at(self, step: int) -> Input:
        start = (step - self.first) * _INPUT.size
        return _unpacked(bytes(self._inputs[start : start + _INPUT.size]))

    def add_action(self, step: int, action: Action) -> None:
        self.actions[step] = (*self.actions.get(step, ()), action)
        self._action_bytes += _size_of(action)

    def check_fingerprint(self, step: int, world: World) -> bool:
        """Store the world's fingerprint for a step. Return False if the step already had a different fingerprint."""
        found = (legacy_fingerprint if self.is_legacy else fingerprint)(world)
        if step - self.first == len(self.fingerprints):
            self.fingerprints.append(found)
            return True
        before, self.fingerprints[step - self.first] = self.fingerprints[step - self.first], found
        return before == found

    def cut_after(self, step: int) -> None:
        """Discard everything after a step, so that the log ends there."""
        del self._inputs[(step - self.first) * _INPUT.size :]
        self.unfinished = None
        self.drop_fingerprints_after(step)
        self.map_actions(lambda when, action: action if when <= step else None)

    def drop_fingerprints_after(self, step: int) -> None:
        """Discard the fingerprints after a step, because the same input will have a different result."""
        del self.fingerprints[step + 1 - self.first :]

    def drop_before(self, step: int) -> None:
        """Discard everything before a step, so that the log starts there."""
        del self._inputs[: (step - self.first) * _INPUT.size]
        del self.fingerprints[: step - self.first]
        self.first = step
        self.map_actions(lambda when, action: action if when >= step else None)

    def map_actions(self, change: Callable[[int, Action], Action | None]) -> None:
        """Replace each action with `change(step, action)`, or remove the action if that returns None."""
        before, self.actions, self._action_bytes = self.actions, {}, 0
        for step, actions in sorted(before.items()):
            for action in filter(None, (change(step, action) for action in actions)):
                self.add_action(step, action)

    def filter_values(self, keep: Callable[[int, str, Any], bool]) -> None:
        """Remove each logged change of a value for which `keep(step, name, value)` is False."""

        def change(step: int, action: Action) -> Action | None:
            if not isinstance(action, Retune) or not action.values:
                return action
            kept = {name: value for name, value in action.values.items() if keep(step, name, value)}
            return Retune(kept) if kept else None

        self.map_actions(change)

    def retuned_names(self) -> set[str]:
        """Return the names of the values that change during the run."""
        actions = (action for actions in self.actions.values() for action in actions)
        return {name for action in actions if isinstance(action, Retune) for name in action.values}

    def copy(self) -> "Log":
        other = copy.copy(self)
        other.actions, other.fingerprints, other._inputs = dict(self.actions), self.fingerprints[:], self._inputs[:]
        return other


@functools.lru_cache(maxsize=1)
def _packed(given: Input) -> bytes:
    """Return an input as the bytes that the log keeps. The last is cached, as an input often lasts for a while."""
    keys = sum(1 << KEYS.index(key) for key in given._keys)
    ray = (*given._ray.origin, *given._ray.direction) if given._ray else (0,) * 6
    return _INPUT.pack(keys, *(given._cursor or (math.nan, math.nan)), given._turn, *given._stick, *ray)


@functools.lru_cache(maxsize=64)
def _unpacked(packed: bytes) -> Input:
    """Return the input that some bytes of the log stand for. The cache spares a replay most of its checks."""
    keys, x, y, turn, *rest = _INPUT.unpack(packed)
    held = [key for bit, key in enumerate(KEYS) if keys >> bit & 1]
    stick, ray = rest[:2], (rest[2:5], rest[5:]) if any(rest[5:]) else None
    return Input(held, None if x != x else (x, y), turn=turn, stick=stick, ray=ray)


def _size_of(action: Action) -> int:
    """Return a rough estimate of the memory that an action uses, in bytes."""
    return 500 + (120 * len(action.points) if isinstance(action, Stroke) else 0)
