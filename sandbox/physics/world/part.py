"""The base of the classes that `World` is put together from."""

from typing import Any

from sandbox.physics.base.handles import Strict


class Part(Strict):
    __slots__ = ("_state",)
    _state: Any
