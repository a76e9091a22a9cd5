"""Collision layers, which users name with strings. The core knows each layer as one bit of a mask."""

from typing import Any

from sandbox.core.state.state import State
from sandbox.physics.base import checks

DEFAULT_LAYER = "default"
MAX_LAYERS = 63
"""The maximum number of collision layers in a world. Each takes one bit of a signed 64-bit mask."""
EVERY_LAYER = -1
"""The mask in which every bit is set."""


def layer_names(state: State) -> list[str]:
    """Return the names of the layers in use. A layer's index in the list is its bit in a mask."""
    return [DEFAULT_LAYER, *state.layers.objects[1 : len(state.layers)].tolist()]


def new_layers(state: State, *wanted: Any) -> list[str]:
    """Return the layers in checked values of `layer` and `collides_with` that have no bit yet. Raise if too many."""
    known = layer_names(state)
    names = [name for value in wanted for name in ([value] if isinstance(value, str) else value or ())]
    new = [name for name in dict.fromkeys(names) if name not in known]
    if len(known) + len(new) > MAX_LAYERS:
        raise ValueError(f"a world can have {MAX_LAYERS} layers; there is no room for {checks.shown(new)}")
    return new


def layer_bits(state: State, wanted: Any) -> dict[str, int]:
    """Give a bit to each new layer in `wanted`, and return the bits of all the layers by name."""
    bits = {name: bit for bit, name in enumerate(layer_names(state))}
    are_known = wanted in bits if isinstance(wanted, str) else bits.keys() >= set(wanted or ())
    for name in () if are_known else new_layers(state, wanted):
        bits[name] = row = state.layers.add()
        state.layers.objects[row] = name
    return bits


def layers_in(state: State, mask: int) -> frozenset[str] | None:
    """Return the names of the layers that a mask has, or None if it has every layer."""
    names = layer_names(state)
    return None if mask == EVERY_LAYER else frozenset(name for bit, name in enumerate(names) if mask >> bit & 1)


def mask_of(state: State, names: list[str] | None) -> int:
    """Return the mask of some layers, or of every layer for None. New layers get their bits."""
    bits = layer_bits(state, names)
    return EVERY_LAYER if names is None else sum(1 << bits[name] for name in names)
