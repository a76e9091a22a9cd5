"""The base of the classes that `World` is put together from."""

from sandbox.core.state.state import State
from sandbox.physics.base.handles import Strict


class Part(Strict):
    __slots__ = ("_state",)
    _state: State
