"""The soft-step solver (Catto, "Solver2D", 2024): many short substeps of one pass each.

Each substep solves twice. The biased pass also corrects errors, which leaves the bodies with speed
that they should not keep. After they have moved, the relax pass takes it back.
"""

from sandbox.core.bodies.motion import integrate_and_reapply_impulses, integrate_positions, integrate_velocities
from sandbox.core.deep_overlap import find_overlaps, separate_overlaps
from sandbox.core.dim2.joints.direct_contact import load_direct_contacts, store_direct_contacts
from sandbox.core.dim2.solver.contact_blocks import prepare_contacts, store_contacts, update_jointed_contact_masses
from sandbox.core.dim2.solver.contacts import solve_contacts, warm_start_contacts
from sandbox.core.dim2.solver.hinge_lanes import prepare_hinges, solve_hinges, warm_start_hinges
from sandbox.core.dim2.solver.jointed_restitution import list_jointed_bounces, solve_jointed_bounces, start_motors
from sandbox.core.dim2.solver.load_paths import choose_direct_contacts
from sandbox.core.dim2.solver.mouse import solve_mouse_constraints, warm_start_mouse_constraints
from sandbox.core.dim2.solver.rolling import prepare_rolling, solve_rolling, store_rolling, warm_start_rolling
from sandbox.core.dim2.solver.rotating_faces import prepare_rotating_faces, update_rotating_faces
from sandbox.core.dim2.solver.soft_bodies import prepare_soft_bodies, solve_soft_bodies, warm_start_soft_bodies
from sandbox.core.fabric.links import prepare_links, solve_links, warm_start_links
from sandbox.core.fabric.tethers import prepare_tethers, solve_tethers, update_tethers
from sandbox.core.joints.solver import (
    apply_added_inertia,
    load_joints,
    prepare_joints,
    solve_after_warm_start,
    solve_joints,
    update_explicit_springs,
    update_joints,
    update_peg_dampers,
    warm_start_joints,
)
from sandbox.core.joints.systems import update_joint_systems
from sandbox.core.state.dim2 import State2D
from sandbox.jit import inline, kernel


@kernel
def prepare_constraints(state: State2D) -> None:
    find_overlaps(state)
    choose_direct_contacts(state)
    update_joint_systems(state)
    list_jointed_bounces(state)

    load_joints(state)
    load_direct_contacts(state)
    prepare_joints(state)
    prepare_soft_bodies(state)
    prepare_links(state)
    prepare_hinges(state)
    prepare_tethers(state)
    prepare_contacts(state)
    prepare_rotating_faces(state)
    prepare_rolling(state)


@kernel
def solve(state: State2D) -> None:
    """In each pass, what must hold most firmly goes last."""
    start_motors(state)
    for substep in range(state.substeps):
        # Integrate the velocities, and warm start.
        if substep and can_reapply_impulses(state):
            integrate_and_reapply_impulses(state)
        else:
            integrate_and_warm_start(state)

        # Run the biased pass.
        solve_mouse_constraints(state, (substep + 1) / state.substeps)
        solve_links(state, True)
        solve_tethers(state)
        solve_soft_bodies(state, True)
        solve_rolling(state)
        solve_contacts(state, True)
        solve_hinges(state, True)
        solve_joints(state, True)

        # Integrate the positions, and update the constraints for the new poses.
        integrate_positions(state)
        state.time_left -= state.h
        update_joints(state)
        update_rotating_faces(state, (substep + 1) * state.h)
        update_jointed_contact_masses(state)

        # Run the relax pass.
        solve_links(state, False)
        solve_soft_bodies(state, False)
        solve_rolling(state)
        solve_contacts(state, False)
        solve_hinges(state, False)
        solve_joints(state, False)

    store_rolling(state)
    store_contacts(state)
    store_direct_contacts(state)
    separate_overlaps(state)


@kernel
def integrate_and_warm_start(state: State2D) -> None:
    # These three must see the velocities before gravity and the warm start change them.
    solve_jointed_bounces(state)
    update_peg_dampers(state)
    update_explicit_springs(state)

    integrate_velocities(state)
    apply_added_inertia(state)

    warm_start_mouse_constraints(state)
    warm_start_soft_bodies(state)
    warm_start_links(state)
    warm_start_contacts(state)
    warm_start_rolling(state)
    warm_start_hinges(state)
    warm_start_joints(state)
    solve_after_warm_start(state)
    update_tethers(state)


@inline
def can_reapply_impulses(state: State2D) -> bool:
    """Then nothing turns or is weighed anew within the step, and `integrate_and_reapply_impulses` is a warm start."""
    joints = len(state.joint_graph.islands) - 1 + len(state.joint_solver.blocks)  # Island 0 stands for no island.
    others = len(state.mouse_constraints) + len(state.soft_body_solver.rings) + len(state.rotating_faces.contacts)
    return joints + others == 0
