"""One fixed step.

Until `commit`, every stage writes only to working space. So a step that runs out of room is simply
started again, and one that goes wrong leaves the world as it was. `space.step` registers the stages for 3D.
"""

from functools import singledispatch

from sandbox.core.bodies.fields import apply_fields
from sandbox.core.bodies.motion import commit_bodies, find_diverged_body, prepare_bodies
from sandbox.core.bodies.sleep import update_sleep
from sandbox.core.bodies.waking import begin_attempt, find_moving_bodies
from sandbox.core.broad_phase.grid import build_grid, find_pairs
from sandbox.core.constants import BREAK_ROUNDS, PAIRS_PER_THREAD, SINGLE_BREAKS, USUAL_THREADS
from sandbox.core.contacts.cache import prepare_contact_cache
from sandbox.core.contacts.events import predict_hits, record_touches
from sandbox.core.continuous.impacts import resolve_impacts
from sandbox.core.continuous.tunneling import prevent_tunneling
from sandbox.core.dim2.collision.link_colliders import collide_links
from sandbox.core.dim2.collision.narrow_phase import update_contacts
from sandbox.core.dim2.collision.sensors import update_sensors
from sandbox.core.dim2.solver.mouse import prepare_grabs
from sandbox.core.dim2.solver.substeps import commit_forces, prepare_constraints, solve
from sandbox.core.joints.breaking import break_overloaded_joints
from sandbox.core.joints.islands import update_joint_islands
from sandbox.core.state.state import State
from sandbox.core.thread_pool import cores, parallel_for, worker_threads
from sandbox.jit import kernel


def step(state: State) -> int:
    """Advance by one step. Returns 0, or the body that would have gone non-finite, with nothing changed."""
    wanted = len(state.pairs) // PAIRS_PER_THREAD
    threads = min(wanted, state.threads or USUAL_THREADS, cores()) if wanted > 1 else 1
    if threads == 1:
        return _step(state)
    with worker_threads(state, threads):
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
    begin_attempt(state)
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
        if not break_overloaded_joints(state, attempt < SINGLE_BREAKS):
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
    find_moving_bodies(state)
    prepare_bodies(state)
    apply_fields(state)
    update_joint_islands(state)
    prepare_grabs(state)
    build_grid(state)


@kernel
def pair_and_recall(state: State, first: int, end: int) -> None:
    """Two jobs that can go on side by side."""
    if first == 0:
        find_pairs(state)
    if end == 2:
        prepare_contact_cache(state)


@kernel
def broad_phase(state: State) -> None:
    locate(state)
    parallel_for(state, pair_and_recall, 0, 2, 1)


@kernel
def narrow_phase(state: State) -> bool:
    """Returns False if it woke something, and so has to be done again."""
    update_contacts(state)
    resolve_impacts(state)
    collide_links(state)
    if not state.rousing:
        predict_hits(state)
    return not state.rousing


@kernel
def inspect_outcome(state: State) -> int:
    prevent_tunneling(state)
    update_sensors(state)
    record_touches(state)
    return find_diverged_body(state)


@kernel
def commit_motion(state: State) -> None:
    commit_forces(state)
    commit_bodies(state)


def refresh(state: State) -> None:
    """Between steps, bring the grid and the joint plan up to date with the tables."""
    if not (state.surveyed and state.sorted):
        begin_attempt(state)
        state.retry(survey, state)
        state.surveyed = True
