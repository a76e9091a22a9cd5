"""One fixed step.

Until `commit`, every stage writes only to working space. So a step that runs out of room is simply
started again, and one that goes wrong leaves the world as it was. `space.step` registers the stages for 3D.
"""

from functools import singledispatch

from sandbox.core.collide.contacts import update_contacts
from sandbox.core.collide.grid import build_grid, find_pairs
from sandbox.core.collide.guard import guard_cores
from sandbox.core.collide.impacts import resolve_impacts
from sandbox.core.collide.sensors import update_sensors
from sandbox.core.collide.strands import collide_strands
from sandbox.core.constants import BREAK_ROUNDS, SINGLE_BREAKS
from sandbox.core.events import foresee_hits, note_touches
from sandbox.core.fields import apply_fields
from sandbox.core.motion import commit_bodies, start_bodies, worst_diverged
from sandbox.core.sleep import update_sleep
from sandbox.core.solve.grabs import prepare_grabs
from sandbox.core.solve.joints.breaking import snap_overloaded
from sandbox.core.solve.joints.islands import plan_islands
from sandbox.core.solve.substeps import commit_forces, prepare_constraints, solve
from sandbox.core.state import State
from sandbox.core.waking import sort_bodies, start_afresh


def step(state: State) -> int:
    """Advance by one step. Returns 0, or the body that would have gone non-finite, with nothing changed."""
    culprit: int = state.retry(simulate, state)
    if culprit:
        state.grouped = False  # NaN may have reached the rows that still bodies keep.
    else:
        commit(state)
    return culprit


@singledispatch
def simulate(state: State) -> int:
    start_afresh(state)
    for attempt in range(BREAK_ROUNDS + 1):
        while collide(state):
            pass
        foresee_hits(state)
        state.stopwatch.lap("narrow phase")
        prepare_constraints(state)
        state.stopwatch.lap("prepare")
        solve(state)
        state.stopwatch.lap("solve")
        if not snap_overloaded(state, attempt < SINGLE_BREAKS):
            break
    guard_cores(state)
    update_sensors(state)
    note_touches(state)
    return worst_diverged(state)


def collide(state: State) -> bool:
    """Returns whether that woke something, and so has to be done again."""
    survey(state)
    find_pairs(state)
    state.stopwatch.lap("broad phase")
    update_contacts(state)
    resolve_impacts(state)
    collide_strands(state)
    return state.rousing


@singledispatch
def survey(state: State) -> None:
    """Work out where everything is and where it is heading."""
    sort_bodies(state)
    start_bodies(state)
    apply_fields(state)
    plan_islands(state)
    prepare_grabs(state)
    build_grid(state)


@singledispatch
def commit(state: State) -> None:
    commit_forces(state)
    commit_bodies(state)
    state.last_contacts.swap(state.contacts)
    state.last_events.swap(state.events)
    update_sleep(state)


def refresh(state: State) -> None:
    """Between steps, bring the grid and the joint plan up to date with the tables."""
    if not (state.surveyed and state.sorted):
        start_afresh(state)
        state.retry(survey, state)
        state.surveyed = True
