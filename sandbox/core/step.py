"""One fixed step.

Until `commit`, every stage writes only to working space. So a step that runs out of room is simply
started again, and one that goes wrong leaves the world as it was. `space.step` registers the stages for 3D.
"""

from functools import singledispatch

from sandbox.core.bodies.fields import apply_fields
from sandbox.core.bodies.motion import commit_bodies, start_bodies, worst_diverged
from sandbox.core.bodies.sleep import update_sleep
from sandbox.core.bodies.waking import sort_bodies, start_afresh
from sandbox.core.broad_phase.grid import build_grid, find_pairs
from sandbox.core.constants import BREAK_ROUNDS, PAIRS_PER_THREAD, SINGLE_BREAKS, USUAL_THREADS
from sandbox.core.contacts.cache import open_contacts
from sandbox.core.contacts.events import foresee_hits, note_touches
from sandbox.core.continuous.impacts import resolve_impacts
from sandbox.core.continuous.tunneling import guard_cores
from sandbox.core.dim2.collision.link_colliders import collide_strands
from sandbox.core.dim2.collision.narrow_phase import update_contacts
from sandbox.core.dim2.collision.sensors import update_sensors
from sandbox.core.dim2.solver.mouse import prepare_grabs
from sandbox.core.dim2.solver.substeps import commit_forces, prepare_constraints, solve
from sandbox.core.joints.breaking import snap_overloaded
from sandbox.core.joints.islands import plan_islands
from sandbox.core.state.state import State
from sandbox.core.thread_pool import cores, helped, share
from sandbox.jit import kernel


def step(state: State) -> int:
    """Advance by one step. Returns 0, or the body that would have gone non-finite, with nothing changed."""
    wanted = len(state.pairs) // PAIRS_PER_THREAD
    threads = min(wanted, state.threads or USUAL_THREADS, cores()) if wanted > 1 else 1
    if threads == 1:
        return _step(state)
    with helped(state, threads):
        return _step(state)


def _step(state: State) -> int:
    culprit: int = state.retry(simulate, state)
    if culprit:
        state.grouped = False  # NaN may have reached the rows that still bodies keep.
    else:
        commit(state)
    return culprit


@singledispatch
def simulate(state: State) -> int:
    start_afresh(state)
    lap = state.stopwatch.lap
    for attempt in range(BREAK_ROUNDS + 1):
        while True:
            broad_phase(state)
            lap("broad phase")
            if narrow_phase(state):
                break
        lap("narrow phase")
        prepare_constraints(state)
        lap("prepare")
        solve(state)
        lap("solve")
        if not snap_overloaded(state, attempt < SINGLE_BREAKS):
            break
    return inspect_outcome(state)


@singledispatch
def survey(state: State) -> None:
    """Work out where everything is and where it is heading."""
    locate(state)


@singledispatch
def commit(state: State) -> None:
    commit_motion(state)
    state.last_contacts.swap(state.contacts)
    state.last_events.swap(state.events)
    update_sleep(state)


@kernel
def locate(state: State) -> None:
    sort_bodies(state)
    start_bodies(state)
    apply_fields(state)
    plan_islands(state)
    prepare_grabs(state)
    build_grid(state)


@kernel
def pair_and_recall(state: State, first: int, end: int) -> None:
    """Two jobs that can go on side by side."""
    if first == 0:
        find_pairs(state)
    if end == 2:
        open_contacts(state)


@kernel
def broad_phase(state: State) -> None:
    locate(state)
    share(state, pair_and_recall, 0, 2, 1)


@kernel
def narrow_phase(state: State) -> bool:
    """Returns False if it woke something, and so has to be done again."""
    update_contacts(state)
    resolve_impacts(state)
    collide_strands(state)
    if not state.rousing:
        foresee_hits(state)
    return not state.rousing


@kernel
def inspect_outcome(state: State) -> int:
    guard_cores(state)
    update_sensors(state)
    note_touches(state)
    return worst_diverged(state)


@kernel
def commit_motion(state: State) -> None:
    commit_forces(state)
    commit_bodies(state)


def refresh(state: State) -> None:
    """Between steps, bring the grid and the joint plan up to date with the tables."""
    if not (state.surveyed and state.sorted):
        start_afresh(state)
        state.retry(survey, state)
        state.surveyed = True
