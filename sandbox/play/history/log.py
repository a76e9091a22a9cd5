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
from sandbox.play.loading.revisions import Revision
from sandbox.play.scene.input import ALL_KEYS, KEYS, MOUSE, Input

_INPUT = struct.Struct("<H12d")
"""One packed input: a bit for each key, then the cursor, the wheel's turn, the pick radius, the stick and the ray."""
_WHEEL, _KEYS_AND_STICK = struct.Struct("<d"), struct.Struct("<16s2d")
"""The parts of the extension of an input: the scene's wheel, and then the keyboard and each player's gamepad."""
_EXTENSION_OVERHEAD = 130
"""The memory that it takes to list one extension, in bytes."""


class Log:
    """Everything that is needed to replay a run, and to check that the replay is exact.

    At step n, fingerprint n is taken first. Then the actions of step n are applied. Then input n drives the step from n
    to n + 1.
    """

    def __init__(
        self, values: Mapping[str, Any], seed: int, held: Input, saved: Mapping[str, Any] | None = None
    ) -> None:
        self.values, self.seed = dict(values), seed
        self.saved = saved or {}
        """The scene's `saved` before its `build`, as JSON data."""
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
        self._extensions: dict[int, bytes] = {}  # Only an input with further keys, a wheel or players has one.
        self._action_bytes = self._extension_bytes = 0

    @property
    def end(self) -> int:
        """The step that the last logged input leads to."""
        return self.first + len(self._inputs) // _INPUT.size

    @property
    def size(self) -> int:
        """The approximate memory that the log uses, in bytes."""
        return len(self._inputs) + 4 * len(self.fingerprints) + self._action_bytes + self._extension_bytes

    def add_input(self, given: Input) -> None:
        self.unfinished = None
        packed, extension = _packed(given)
        if extension:
            self._extensions[self.end] = extension
            self._extension_bytes += len(extension) + _EXTENSION_OVERHEAD
        self._inputs += packed

    @property
    def has_keys(self) -> bool:
        """Whether a key or a button is down in any of the logged inputs."""
        return bool(self._extensions) or any(bits for bits, *_ in _INPUT.iter_unpack(self._inputs))

    def input_at(self, step: int) -> Input:
        start = (step - self.first) * _INPUT.size
        extension = self._extensions.get(step, b"") if self._extensions else b""
        return _unpacked(bytes(self._inputs[start : start + _INPUT.size]), extension)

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
        self._trim_extensions()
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
        self._trim_extensions()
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
        other._extensions = dict(self._extensions)
        return other

    def _trim_extensions(self) -> None:
        """Discard the extensions of the inputs that are no longer in the log."""
        steps = range(self.first, self.end)
        self._extensions = {step: extension for step, extension in self._extensions.items() if step in steps}
        self._extension_bytes = sum(map(len, self._extensions.values())) + _EXTENSION_OVERHEAD * len(self._extensions)


@functools.lru_cache(maxsize=1)
def _packed(given: Input) -> tuple[bytes, bytes]:
    """Return an input's bytes and its extension, if it needs one. The last is cached, as an input often lasts."""
    devices, bits, extension = given._devices, _bits_of(given._keys), b""
    if bits >> len(KEYS) or given._wheel or devices.gamepads:
        sources = ((devices.keys, devices.stick), *devices.gamepads)
        parts = (_KEYS_AND_STICK.pack(_bits_of(keys).to_bytes(16), *stick) for keys, stick in sources)
        bits, extension = 0, _WHEEL.pack(given._wheel) + b"".join(parts)
    ray = (*given._ray.origin, *given._ray.direction) if given._ray else (0,) * 6
    cursor = given._cursor or (math.nan, math.nan)
    reach = given._reach if MOUSE in given._keys else 0.0  # It sets how much liquid a drag stirs.
    return _INPUT.pack(bits, *cursor, given._turn, reach, *given._stick, *ray), extension


@functools.lru_cache(maxsize=64)
def _unpacked(packed: bytes, extension: bytes) -> Input:
    """Return the input that some bytes of the log stand for. The cache spares a replay most of its checks."""
    bits, x, y, turn, reach, *rest = _INPUT.unpack(packed)
    cursor, ray = None if x != x else (x, y), (rest[2:5], rest[5:]) if any(rest[5:]) else None
    if not extension:
        return Input(_keys_of(bits), cursor, reach=reach, turn=turn, stick=rest[:2], ray=ray)
    (wheel,), parts = _WHEEL.unpack_from(extension), _KEYS_AND_STICK.iter_unpack(extension[_WHEEL.size :])
    own, *players = (Input(_keys_of(int.from_bytes(keys)), stick=stick) for keys, *stick in parts)
    return Input(own._keys, cursor, reach=reach, turn=turn, stick=own._stick, ray=ray, wheel=wheel, players=players)


def _bits_of(keys: frozenset[str]) -> int:
    return sum(1 << ALL_KEYS.index(key) for key in keys)


def _keys_of(bits: int) -> list[str]:
    return [key for bit, key in enumerate(ALL_KEYS[: bits.bit_length()]) if bits >> bit & 1]


def _size_of(action: Action) -> int:
    """Return a rough estimate of the memory that an action uses, in bytes."""
    return 500 + (120 * len(action.points) if isinstance(action, Stroke) else 0)
