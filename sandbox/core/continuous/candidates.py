"""Listing the pairs that are fast enough for a hit event, or for the time-of-impact pass."""

from sandbox.core.base.vectors import length
from sandbox.core.contacts.timing import BOUNCE_SPEED
from sandbox.core.state.collision import Proxy
from sandbox.core.state.state import State
from sandbox.jit import inline, maximum, minimum, push

SKIM_SPEED = 0.2
"""m/s. A body that moves its own radius in a step is turned by scenery at each such touch, to follow a curve."""


@inline
def impact_speed(state: State, a: Proxy, b: Proxy) -> float:
    """The speed above which two shapes are left to the impact pass even with no bounce: they sink in deep, or skim."""
    core = (
        minimum(a.inner_radius, b.inner_radius)
        if a.dynamic and b.dynamic
        else (a.inner_radius if a.dynamic else b.inner_radius)
    )
    if (
        a.static | b.static
        and length(state.motion.sweeps[b.body if a.static else a.body].velocity) * state.dt > 2.0 * core
    ):
        return SKIM_SPEED
    return maximum(core / state.dt, BOUNCE_SPEED)


@inline
def add_hit_candidate(state: State, index: int) -> None:
    if not state.broad_phase.pairs[index].hit_candidate:
        state.broad_phase.pairs[index].hit_candidate = True
        state.narrow_phase.hit_candidates[push(state.narrow_phase.hit_candidates)] = index


@inline
def add_toi_candidate(state: State, index: int) -> None:
    add_hit_candidate(state, index)
    if not state.broad_phase.pairs[index].toi_candidate:
        state.broad_phase.pairs[index].toi_candidate = True
        state.continuous.impacts[push(state.continuous.impacts)].pair = index
