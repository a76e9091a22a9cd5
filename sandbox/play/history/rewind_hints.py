"""Hints that name the state that rewinding cannot restore."""

import contextlib
import inspect
import pickle
import random
import weakref
from collections.abc import Callable, Iterator

import numpy as np

from sandbox.play.history.keyframes import Keyframe
from sandbox.play.objects.outside_state import OutsideState
from sandbox.play.objects.saved_objects import SavedObjects
from sandbox.play.scene.scene import Scene
from sandbox.play.scene.user_code import is_users_class

MAX_OBJECTS = 30_000
"""The number of mutable objects and tuples beyond which saving a keyframe takes longer than a frame."""
DIVERGED = "the replay has gone another way than the run did"
RULES = (
    "A scene can be rewound exactly if it keeps its state on self, takes its random numbers from self.rng, "
    "and its time from self.time"
)


class RewindChecker:
    """Looks for state of one scene that its keyframes miss, and gives a hint that names it."""

    def __init__(self, scene: Scene, hint: Callable[[str, str], None]) -> None:
        self._scene, self._hint = scene, hint
        self.is_exact = True
        """Whether the scene has shown no state that a rewind would leave wrong."""
        self._outside = OutsideState(scene)
        self._reported: set[object] = set()

    def check_keyframe(self, frame: Keyframe, before: Keyframe | None) -> None:
        """Check a keyframe that has just been saved. `before` is an earlier keyframe of the same run."""
        saved = frame.saved
        self.is_exact &= not saved.failures
        for item, error in saved.failures:
            if self._is_new(type(item)):
                cause = "a generator" if inspect.isgenerator(item) else f"something that cannot be copied ({error})"
                self._hint(
                    f"{self._holder_of(item)} holds {cause}, which rewinding leaves as it is", "uncopyable_state"
                )
        if len(saved.objects) > MAX_OBJECTS and self._is_new(MAX_OBJECTS):
            counts = {name: len(held.objects) for name, held in self._attributes()}
            name = max(counts, key=counts.__getitem__)
            advice = "Keep fewer, or use Vec2 or a NumPy array, which cost little"
            cause = f"{name} holds {counts[name]:,} objects, and saving them for rewinding causes stutter"
            self._hint(f"{cause}. {advice}", "many_objects")
        earlier = before.saved.objects if before else {}
        for item in filter(weakref.getweakrefcount, map(earlier.get, earlier.keys() - saved.objects.keys())):
            if is_users_class(type(item)) and self._is_new(type(item)):
                cause = f"rewinding keeps a dropped {type(item).__name__} alive, so weak references to it do not expire"
                self._hint(f"{cause}; give it an attribute that says whether it is still in the game", "weak_reference")

    def check_outside(self, restored: Keyframe | None = None) -> None:
        """Name each global or class attribute that has changed since the start, apart from what a keyframe restores."""
        for name in self._outside.take_changed(restored.saved.objects if restored else {}):
            self.is_exact = False
            self._hint(
                f"{name} has changed, which rewinding cannot undo; keep it in an attribute of self", "outside_state"
            )

    def explain_divergence(self) -> None:
        """Give the hint for a replay that has diverged, once. Name any set whose order depends on memory addresses."""
        if not self._is_new(DIVERGED):
            return
        cause = RULES
        for name, held in self._attributes():
            sets = (item for item in held.objects.values() if isinstance(item, set | frozenset))
            if any(_is_hashed_by_address(member) for members in sets for member in members):
                cause = f"{name} holds a set of objects, whose order depends on their addresses; use a list or a dict"
        self._hint(f"{DIVERGED}. {cause}", "divergence")

    def _is_new(self, subject: object) -> bool:
        """Return True the first time that a subject comes up."""
        is_new = subject not in self._reported
        self._reported.add(subject)
        return is_new

    def _attributes(self) -> Iterator[tuple[str, SavedObjects]]:
        """Yield the name of each attribute of the scene, with all the objects that the attribute leads to."""
        for name, value in vars(self._scene).items():
            yield f"self.{name}", SavedObjects([value], [self._scene], is_restorable=False)

    def _holder_of(self, item: object) -> str:
        return next((name for name, held in self._attributes() if id(item) in held.objects), "the scene")


def _is_hashed_by_address(item: object) -> bool:
    return item is not None and hash(item) == object.__hash__(item)


@contextlib.contextmanager
def checking_shared_random(hint: Callable[[str, str], None]) -> Iterator[None]:
    """Give a hint if a `with` block takes numbers from one of the random generators that the whole process shares."""
    before = _shared_random_states()
    yield
    for module, state in _shared_random_states().items():
        if state != before[module]:
            cause = f"the scene takes numbers from the {module} module, which rewinding cannot undo"
            hint(f"{cause}; use self.rng", "shared_random")


def _shared_random_states() -> dict[str, object]:
    return {"random": random.getstate(), "numpy.random": pickle.dumps(np.random.get_state(legacy=False))}
