"""One fixed step of the bodies of a 2D or 3D world. Read `simulate` and `commit` first: they are the algorithm.

Until `commit`, every stage writes only to working space, and never to the world's tables. So a step that runs out of
room is simply started again, and a step that goes wrong leaves the world as it was. The caller, `physics.stepping`,
also steps the swarms, adds the forces of Python functions, and removes the joints that broke.

The kernels here take a `State`, so each is compiled once for 2D and once for 3D. What differs between the two is
reached through hooks, such as those of `stages`. `dim2.hooks` and `dim3.hooks` list their implementations.
"""

from sandbox.core import stages
from sandbox.core.bodies.motion import commit_bodies, find_diverged_body
from sandbox.core.bodies.sleep import update_sleep
from sandbox.core.bodies.waking import find_moving_bodies, reset_step
from sandbox.core.broad_phase.grid import build_grid
from sandbox.core.broad_phase.pairs import find_pairs
from sandbox.core.contacts.cache import prepare_contact_cache
from sandbox.core.contacts.events import record_pending_hits, record_touches
from sandbox.core.dim2 import hooks as hooks2d
from sandbox.core.dim3 import hooks as hooks3d
from sandbox.core.joints.breaking import break_overloaded_joints
from sandbox.core.joints.islands import update_joint_islands
from sandbox.core.state.state import State, shapes_changed
from sandbox.core.thread_pool import parallel_for, worker_threads
from sandbox.jit import bind_hooks, kernel

bind_hooks(hooks2d.HOOKS)
bind_hooks(hooks3d.HOOKS)
SINGLE_BREAKS = 3
"""Times in a step that only an island's most overloaded joint breaks, which may relieve the rest."""
BREAK_ROUNDS = 6
"""Most times that a step is solved again without its broken joints, so that they do not stop what broke them."""


def step(state: State) -> int:
    """Advance the world by one step, and return 0. If a body would go non-finite, change nothing and return its row.

    Row 0 is never a dynamic body. Raise `TooManyRowsError` or `EffortLimitError` if the step would take too much.
    """
    with worker_threads(state):
        diverged: int = state.retry(simulate, state)
        if diverged:
            shapes_changed(state)  # NaN may have reached the rows that are cached for static and sleeping bodies.
        else:
            commit(state)
    return diverged


def simulate(state: State) -> int:
    """Work out the step in working space, and return the row of a body that has diverged, or 0."""
    lap = state.stopwatch.lap
    begin(state)
    for break_round in range(BREAK_ROUNDS + 1):  # While rounds are left, solve again without the joints that broke.
        contacts_are_final = False
        while not contacts_are_final:  # Collide again if a sleeping body woke, or in 3D if more substeps are needed.
            predict_motion_and_find_pairs(state)
            lap("broad phase")
            contacts_are_final = make_contacts(state)
            lap("narrow phase")
        stages.prepare_constraints(state)
        lap("prepare")
        stages.solve(state)
        lap("solve")
        only_worst = break_round < SINGLE_BREAKS
        if not break_overloaded_joints(state, only_worst):
            break
    return finish(state)


def commit(state: State) -> None:
    """Write the result of `simulate` to the tables."""
    state.last_contacts.swap(state.narrow_phase.contacts)
    state.last_events.swap(state.events.current)
    commit_motion(state)


def refresh(state: State) -> None:
    """Bring the grid and the joint graph up to date with the tables, for a query between two steps."""
    if not (state.broad_phase.is_current and state.motion.moving_is_current):
        begin(state)
        state.retry(predict_motion, state)
        state.broad_phase.is_current = True


@kernel
def begin(state: State) -> None:
    """Forget what the last step, or an earlier try at this one, has woken and broken."""
    reset_step(state)
    stages.begin_step(state)


@kernel
def predict_motion(state: State) -> None:
    """Work out where gravity and forces will take each body in this step, and sort the shapes into the grid."""
    find_moving_bodies(state)
    stages.load_motion(state)
    update_joint_islands(state)
    stages.finish_sweeps(state)
    build_grid(state)


@kernel
def predict_motion_and_find_pairs(state: State) -> None:
    """Run the broad phase, which lists the pairs of shapes that may touch along their expected paths."""
    predict_motion(state)
    parallel_for(state, find_pairs_and_prepare_cache, 0, 2, 1)  # Tasks 0 and 1, as one part each.


@kernel
def find_pairs_and_prepare_cache(state: State, first: int, end: int) -> None:
    """Run task 0 (find the pairs) and task 1 (prepare the contact cache). Two threads can take one each."""
    if first == 0:
        find_pairs(state)
    if end == 2:
        prepare_contact_cache(state)


@kernel
def make_contacts(state: State) -> bool:
    """Run the narrow phase, which turns the pairs into contacts. Return False if both phases must run again."""
    contacts_are_final = stages.collide(state)
    if contacts_are_final:
        record_pending_hits(state)
    return contacts_are_final


@kernel
def finish(state: State) -> int:
    """Check the motion that the solver has found, and record its events. Return a body that has diverged, or 0."""
    stages.check_paths(state)
    record_touches(state)
    return find_diverged_body(state)


@kernel
def commit_motion(state: State) -> None:
    """Write the constraints' forces and the bodies' motion, and put the islands that have come to rest to sleep."""
    stages.commit_constraints(state)
    commit_bodies(state)
    update_sleep(state)
