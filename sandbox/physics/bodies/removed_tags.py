"""Tags that outlive their bodies, for just as long as some handle could still ask."""

from weakref import WeakKeyDictionary, WeakValueDictionary

from sandbox.core.base.table import IndexArray
from sandbox.core.state.state import State


class Label:
    """Shared by all handles of one body, and filled in when it is removed."""

    tag: str | None = None


_labels: WeakKeyDictionary[State, WeakValueDictionary[int, Label]] = WeakKeyDictionary()


def label_of(state: State, generation: int, tag: str | None) -> Label:
    if state not in _labels:
        _labels[state] = WeakValueDictionary()
    label = _labels[state].setdefault(generation, Label())
    label.tag = tag
    return label


def keep_tags(state: State, rows: IndexArray) -> None:
    """Copy the tags of bodies that are about to go into the labels that are still held."""
    if held := _labels.get(state):
        for generation, extras in zip(state.bodies.generations[rows].tolist(), state.bodies.objects[rows], strict=True):
            if label := held.get(generation):
                label.tag = extras.tag
