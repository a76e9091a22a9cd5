"""Listing the pairs that are fast enough for a hit event, or for the time-of-impact pass."""

from sandbox.core.base.vectors import length
from sandbox.core.contacts.timing import MAX_BOUNCE_THRESHOLD
from sandbox.core.state.collision import Proxy
from sandbox.core.state.state import State
from sandbox.jit import inline, maximum, minimum, push

SKIM_SPEED = 0.2
"""The approach speed above which a fast body's glancing touch on a static shape is an impact, in m/s.

A body that moves more than its own radius in a step can skim several segments of a curved wall in that step. Resolving
each touch as an impact turns the body at each segment, so that it follows the curve. Without this,
`test_fast_ball_follows_a_curve` fails.
"""


@inline
def impact_speed(state: State, a: Proxy, b: Proxy) -> float:
    """Return the approach speed above which two shapes need the time-of-impact pass even if they do not bounce.

    That is the speed at which a shape would sink in by its inner radius in one step, but at least
    `MAX_BOUNCE_THRESHOLD`. For a fast body against a static shape, it is `SKIM_SPEED`.
    """
    inner_radius = a.inner_radius if a.dynamic else b.inner_radius
    if a.dynamic and b.dynamic:
        inner_radius = minimum(a.inner_radius, b.inner_radius)
    if a.static | b.static:
        velocity = state.motion.sweeps[b.body if a.static else a.body].velocity
        if length(velocity) * state.dt > 2.0 * inner_radius:
            return SKIM_SPEED
    return maximum(inner_radius / state.dt, MAX_BOUNCE_THRESHOLD)


@inline
def add_hit_candidate(state: State, index: int) -> None:
    """List a pair as one that may cause a hit event, unless it is listed already."""
    if not state.broad_phase.pairs[index].hit_candidate:
        state.broad_phase.pairs[index].hit_candidate = True
        state.narrow_phase.hit_candidates[push(state.narrow_phase.hit_candidates)] = index


@inline
def add_toi_candidate(state: State, index: int) -> None:
    """List a pair for the time-of-impact pass, and as a hit candidate, unless it is listed already."""
    add_hit_candidate(state, index)
    if not state.broad_phase.pairs[index].toi_candidate:
        state.broad_phase.pairs[index].toi_candidate = True
        state.continuous.impacts[push(state.continuous.impacts)].pair = index
