"""One fixed step of the bodies of a 2D or 3D world. Read `simulate` and `commit` first: they are the algorithm.

Until `commit`, every stage writes only to working space, and never to the world's tables. So a step that runs out of
room is simply started again, and a step that goes wrong leaves the world as it was. The caller, `physics.stepping`,
also steps the swarms, adds the forces of Python functions, and removes the joints that broke.

The kernels here take a `State`, so each is compiled once for 2D and once for 3D. What differs between the two is
reached through hooks, such as those of `stages`. `dim2.hooks` and `dim3.hooks` list their implementations.
"""

from sandbox.core import stages
from sandbox.core.base.stopwatch import lap, start
from sandbox.core.bodies.motion import commit_bodies, find_diverged_body
from sandbox.core.bodies.sleep import update_sleep
from sandbox.core.bodies.waking import find_moving_bodies, reset_step
from sandbox.core.broad_phase.grid import add_levels, update_bounds
from sandbox.core.broad_phase.pairs import find_pairs
from sandbox.core.broad_phase.still_shapes import load_stopped_bodies, update_still_shapes
from sandbox.core.contacts.cache import prepare_contact_cache
from sandbox.core.contacts.events import record_pending_hits, record_touches
from sandbox.core.dim2 import hooks as hooks2d
from sandbox.core.dim3 import hooks as hooks3d
from sandbox.core.joints.breaking import break_overloaded_joints
from sandbox.core.joints.islands import update_joint_islands
from sandbox.core.state.dim3 import State3D
from sandbox.core.state.state import State, shapes_changed
from sandbox.core.thread_pool import parallel_for, worker_threads
from sandbox.jit import bind_hooks, copy, inline, kernel, resize

bind_hooks(hooks2d.HOOKS)
bind_hooks(hooks3d.HOOKS)
SINGLE_BREAKS = 3
"""The number of rounds of a step in which only an island's most overloaded joint breaks, which may relieve the rest."""
BREAK_ROUNDS = 6
"""The maximum number of times that a step is solved again without its broken joints.

Solving again keeps those joints from stopping what broke them.
"""


def step(state: State) -> int:
    """Advance the world by one step, and return 0. If a body would go non-finite, change nothing and return its row.

    Row 0 is never a dynamic body. Raise `TooManyRowsError` or `EffortLimitError` if the step would take too much.
    """
    with worker_threads(state):
        diverged: int = state.retry(simulate_and_commit, state)
    if not diverged:
        state.last_contacts.swap(state.narrow_phase.contacts)  # Only Python can exchange the memory of two tables.
        if type(state) is State3D:
            state.keep_manifolds()
    return diverged


@kernel
def simulate_and_commit(state: State) -> int:
    """Take a step in one call, as each call from Python costs as much as a few bodies do."""
    start(state.stopwatch)
    diverged = simulate(state)
    if diverged:
        shapes_changed(state)  # NaN may have reached the rows that are cached for static and sleeping bodies.
    else:
        commit(state)
    state.stopwatch.finish += lap(state.stopwatch)
    return diverged


@inline
def simulate(state: State) -> int:
    """Work out the step in working space, and return the row of a body that has diverged, or 0."""
    watch = state.stopwatch
    begin(state)
    for break_round in range(BREAK_ROUNDS + 1):  # While rounds are left, solve again without the joints that broke.
        contacts_are_final = False
        while not contacts_are_final:  # Collide again if a sleeping body woke, or in 3D if more substeps are needed.
            predict_motion(state)
            parallel_for(state, find_pairs_and_prepare_cache, 0, 2, 1)  # Tasks 0 and 1, as one part each.
            watch.broad_phase += lap(watch)
            contacts_are_final = stages.collide(state)
            watch.narrow_phase += lap(watch)
        record_pending_hits(state)
        stages.prepare_constraints(state)
        watch.prepare += lap(watch)
        stages.solve(state)
        watch.solve += lap(watch)
        if not break_overloaded_joints(state, break_round < SINGLE_BREAKS):
            break
    stages.check_paths(state)
    record_touches(state)
    return find_diverged_body(state)


@kernel
def commit(state: State) -> None:
    """Write the result of `simulate` to the tables, and put the islands that have come to rest to sleep."""
    resize(state.last_events, len(state.events.current))  # Nothing after this can run out of room.
    for index, event in enumerate(state.events.current):
        copy(state.last_events[index], event)
    stages.commit_constraints(state)
    commit_bodies(state)
    stages.commit_liquids(state)
    update_sleep(state)
    state.contact_lists.awake_are_current = False
    if state.narrow_phase.steps_since_partition == 0:
        state.contact_lists.still_are_current = False
    state.narrow_phase.steps_since_partition += 1


def refresh(state: State) -> None:
    """Bring the grid and the joint graph up to date with the tables, for use between two steps."""
    if not (state.broad_phase.is_current and state.motion.moving_is_current):
        state.retry(rebuild_for_queries, state)


@kernel
def rebuild_for_queries(state: State) -> None:
    begin(state)
    predict_motion(state)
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
    load_stopped_bodies(state)
    stages.load_motion(state)
    update_joint_islands(state)
    stages.finish_sweeps(state)
    update_still_shapes(state)
    update_bounds(state)
    add_levels(state, state.broad_phase.still_bounds, True)


@kernel
def find_pairs_and_prepare_cache(state: State, first: int, end: int) -> None:
    """Run task 0 (find the pairs) and task 1 (prepare the contact cache). Two threads can take one each."""
    if first == 0:
        find_pairs(state)
    if end == 2:
        prepare_contact_cache(state)
