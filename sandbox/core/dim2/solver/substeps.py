"""The soft-step solver (Catto, "Solver2D", 2024): many short substeps of one pass each.

Each substep solves twice. The biased pass also corrects errors, which leaves the bodies with speed
that they should not keep. After they have moved, the relax pass takes it back.
"""

from sandbox.core.bodies.motion import integrate_positions, integrate_velocities, repeat_pushes
from sandbox.core.deep_overlap import find_overlaps, separate_overlaps
from sandbox.core.dim2.joints.direct_contact import store_presses
from sandbox.core.dim2.solver.contact_blocks import prepare_contacts, reweigh_jointed_contacts, store_contacts
from sandbox.core.dim2.solver.contacts import solve_contacts, warm_start_contacts
from sandbox.core.dim2.solver.hinge_lanes import commit_hinges, prepare_hinges, solve_hinges, warm_start_hinges
from sandbox.core.dim2.solver.jointed_restitution import list_rebounds, solve_rebounds, start_motors
from sandbox.core.dim2.solver.load_paths import choose_presses
from sandbox.core.dim2.solver.mouse import commit_grabs, solve_grabs, warm_start_grabs
from sandbox.core.dim2.solver.rolling import prepare_rolling, solve_rolling, store_rolling, warm_start_rolling
from sandbox.core.dim2.solver.rotating_faces import prepare_swivels, turn_swivels
from sandbox.core.dim2.solver.soft_bodies import commit_blobs, prepare_blobs, solve_blobs, warm_start_blobs
from sandbox.core.fabric.links import commit_links, prepare_links, solve_links, warm_start_links
from sandbox.core.fabric.tethers import aim_tethers, prepare_tethers, solve_tethers
from sandbox.core.joints.solver import (
    commit_joints,
    follow_pegs,
    prepare_joints,
    settle_warm_start,
    shed_spin,
    solve_joints,
    stretch_springs,
    update_joints,
    warm_start_joints,
)
from sandbox.core.joints.systems import plan_systems
from sandbox.core.state.state import State
from sandbox.jit import inline, kernel


@kernel
def prepare_constraints(state: State) -> None:
    find_overlaps(state)
    choose_presses(state)
    plan_systems(state)
    list_rebounds(state)
    prepare_joints(state)
    prepare_blobs(state)
    prepare_links(state)
    prepare_hinges(state)
    prepare_tethers(state)
    prepare_contacts(state)
    prepare_swivels(state)
    prepare_rolling(state)


@inline
def has_only_contacts(state: State) -> bool:
    """Then nothing turns or is weighed anew within the step, and `repeat_pushes` is a warm start."""
    return len(state.islands) + len(state.blocks) + len(state.holds) + len(state.rims) + len(state.swivels) == 1


@kernel
def start_substep(state: State) -> None:
    solve_rebounds(state)
    follow_pegs(state)
    stretch_springs(state)
    integrate_velocities(state)
    shed_spin(state)

    warm_start_grabs(state)
    warm_start_blobs(state)
    warm_start_links(state)
    warm_start_contacts(state)
    warm_start_rolling(state)
    warm_start_hinges(state)
    warm_start_joints(state)
    settle_warm_start(state)
    aim_tethers(state)


@kernel
def solve(state: State) -> None:
    """In each pass, what must hold most firmly goes last."""
    start_motors(state)
    for substep in range(state.substeps):
        if substep and has_only_contacts(state):
            repeat_pushes(state)
        else:
            start_substep(state)
        solve_grabs(state, (substep + 1) / state.substeps)
        solve_links(state, True)
        solve_tethers(state)
        solve_blobs(state, True)
        solve_rolling(state)
        solve_contacts(state, True)
        solve_hinges(state, True)
        solve_joints(state, True)

        integrate_positions(state)
        state.time_left -= state.h
        update_joints(state)
        turn_swivels(state, (substep + 1) * state.h)
        reweigh_jointed_contacts(state)

        solve_links(state, False)
        solve_blobs(state, False)
        solve_rolling(state)
        solve_contacts(state, False)
        solve_hinges(state, False)
        solve_joints(state, False)

    store_rolling(state)
    store_contacts(state)
    store_presses(state)
    separate_overlaps(state)


@kernel
def commit_forces(state: State) -> None:
    """Keep the last substep's forces, for the next step to start from and for the user to read."""
    commit_grabs(state)
    commit_links(state)
    commit_hinges(state)
    commit_blobs(state)
    commit_joints(state)
