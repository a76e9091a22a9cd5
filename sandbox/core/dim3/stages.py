"""One step in 3D. It has the stages of `core.step`, which calls these for a 3D world."""

from sandbox.core import step
from sandbox.core.bodies.motion import (
    commit_bodies,
    find_diverged_body,
    integrate_positions,
    integrate_velocities,
    prepare_bodies,
)
from sandbox.core.bodies.sleep import update_sleep
from sandbox.core.bodies.waking import begin_attempt, find_moving_bodies
from sandbox.core.constants import BREAK_ROUNDS, SINGLE_BREAKS
from sandbox.core.deep_overlap import find_overlaps
from sandbox.core.dim3.bodies import (
    commit_poses,
    integrate_spins,
    integrate_turns,
    keep_turning,
    start_poses,
    update_sweeps,
)
from sandbox.core.dim3.collision.fabric_contacts import open_fabric_contacts, sweep_fabrics
from sandbox.core.dim3.collision.fabric_pairs import has_fabric
from sandbox.core.dim3.collision.narrow_phase import update_contacts
from sandbox.core.dim3.collision.rotating_faces import update_rotating_faces
from sandbox.core.dim3.collision.tunneling import prevent_tunneling
from sandbox.core.dim3.grid import build_grid, find_pairs
from sandbox.core.dim3.shared import (
    apply_fields,
    blow_on_cloth,
    commit_links,
    predict_hits,
    prepare_links,
    prepare_tethers,
    record_touches,
    resolve_impacts,
    separate_overlaps,
    solve_links,
    solve_tethers,
    tension_at,
    update_joint_islands,
    update_tethers,
    warm_start_links,
)
from sandbox.core.dim3.solver.anchors import commit_anchors, prepare_anchors
from sandbox.core.dim3.solver.bends import commit_bends, pack_bends, prepare_bends, solve_bends, warm_start_bends
from sandbox.core.dim3.solver.contacts import prepare_contacts, solve_contacts, store_contacts, warm_start_contacts
from sandbox.core.dim3.solver.fabric_contacts import (
    solve_fabric_contacts,
    store_fabric_contacts,
    update_fabric_contacts,
    warm_start_fabric_contacts,
)
from sandbox.core.dim3.solver.mouse import commit_grabs, prepare_grabs, solve_grabs
from sandbox.core.dim3.solver.refinement import (
    commit_refinement,
    ease_links,
    recall_refinement,
    refine,
    shorten_substeps,
)
from sandbox.core.fabric import links
from sandbox.core.joints import breaking
from sandbox.core.joints.solver import (
    commit_joints,
    prepare_joints,
    solve_joints,
    update_explicit_springs,
    update_joints,
    warm_start_joints,
)
from sandbox.core.joints.systems import update_joint_systems
from sandbox.core.state.dim3 import State3D
from sandbox.core.state.state import State
from sandbox.jit import Twins, inline, kernel

break_overloaded_joints = Twins(__name__, [], {State: State3D, links.tension_at: tension_at})(
    breaking.break_overloaded_joints
)


@step.simulate.register
def simulate(state: State3D) -> int:
    begin_attempt(state)
    recall_refinement(state)
    for attempt in range(BREAK_ROUNDS + 1):
        while collide(state):
            pass
        predict_hits(state)
        state.stopwatch.lap("narrow phase")
        prepare_constraints(state)
        state.stopwatch.lap("prepare")
        solve(state)
        state.stopwatch.lap("solve")
        if not break_overloaded_joints(state, attempt < SINGLE_BREAKS):
            break
    prevent_tunneling(state)
    record_touches(state)
    return find_diverged_body(state)


def collide(state: State3D) -> bool:
    """Make the step's contacts. Return True if that woke something or shortened the substeps, and must be redone."""
    locate(state)
    find_pairs(state)
    state.stopwatch.lap("broad phase")
    return narrow_phase(state)


@kernel
def narrow_phase(state: State3D) -> bool:
    update_contacts(state)
    sweep_fabrics(state)
    resolve_impacts(state)
    if state.any_struck and has_fabric(state) and was_any_struck(state):
        sweep_fabrics(state)
    open_fabric_contacts(state)
    return state.rousing or refine(state)


@inline
def was_any_struck(state: State3D) -> bool:
    any_struck = False
    for path in state.paths:
        any_struck |= path.check_tunneling
    return any_struck


@kernel
def start_motion(state: State3D) -> None:
    find_moving_bodies(state)
    prepare_bodies(state)
    shorten_substeps(state)
    start_poses(state)


@step.survey.register
def survey(state: State3D) -> None:
    recall_refinement(state)
    locate(state)


def locate(state: State3D) -> None:
    start_motion(state)
    apply_fields(state)
    blow_on_cloth(state)
    plan(state)
    prepare_grabs(state)
    update_sweeps(state)
    build_grid(state)


@step.commit.register
def commit(state: State3D) -> None:
    commit_grabs(state)
    commit_refinement(state)
    commit_links(state)
    commit_bends(state)
    commit_joints(state)
    commit_anchors(state)
    commit_poses(state)
    commit_bodies(state)
    keep_turning(state)
    for last, now in (
        (state.last_contacts, state.contacts),
        (state.last_grips, state.grips),
        (state.last_events, state.events),
    ):
        last.swap(now)  # type: ignore[arg-type]
    update_sleep(state)


@kernel
def plan(state: State3D) -> None:
    is_outdated = not state.planned
    update_joint_islands(state)
    if is_outdated:
        state.planned = False  # In case it runs out of room.
        pack_bends(state)
        state.planned = True


@kernel
def prepare_constraints(state: State3D) -> None:
    find_overlaps(state)
    update_joint_systems(state)
    prepare_anchors(state)
    prepare_joints(state)
    prepare_links(state)
    prepare_tethers(state)
    prepare_bends(state)
    prepare_contacts(state)
    update_fabric_contacts(state)


@kernel
def solve(state: State3D) -> None:
    for substep in range(state.substeps):
        update_explicit_springs(state)
        integrate_velocities(state)
        integrate_spins(state)

        warm_start_links(state)
        warm_start_bends(state)
        warm_start_fabric_contacts(state)
        warm_start_contacts(state)
        warm_start_joints(state)
        solve_bends(state)
        solve_grabs(state, (substep + 1) / state.substeps)
        update_tethers(state)

        ease_links(state)
        solve_links(state, True)
        solve_tethers(state)
        solve_fabric_contacts(state, True)
        solve_contacts(state, True)
        solve_joints(state, True)

        integrate_positions(state)
        integrate_turns(state)
        state.time_left -= state.h
        update_fabric_contacts(state)
        update_joints(state)
        update_rotating_faces(state)

        solve_links(state, False)
        solve_fabric_contacts(state, False)
        solve_contacts(state, False)
        solve_joints(state, False)
    store_contacts(state)
    store_fabric_contacts(state)
    separate_overlaps(state)
