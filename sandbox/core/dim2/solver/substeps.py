"""The substep loop: the soft step of Box2D v3 (Catto, "Solver2D", 2024). Read `solve` first.

A step is cut into many short substeps, which converge better than many iterations of one long step. Each substep:

1. Integrates the velocities, which adds gravity and the other forces.
2. Warm starts the constraints, by applying the impulses of the last substep again.
3. Lets any liquids push on the bodies. Then runs the biased pass, in which soft constraints also correct their errors.
4. Integrates the positions.
5. Runs the relax pass, which ignores the errors, and so removes the velocity that correcting them added.
"""

from sandbox.core.bodies.motion import integrate_and_reapply_impulses, integrate_positions, integrate_velocities
from sandbox.core.crushing import limit_crushing_forces
from sandbox.core.deep_overlap import find_overlaps, separate_overlaps
from sandbox.core.dim2.joints.direct_contact import load_direct_contacts, store_direct_contacts
from sandbox.core.dim2.liquid import stages as liquids
from sandbox.core.dim2.liquid.coupling import note_velocities
from sandbox.core.dim2.solver.contact_blocks import prepare_contacts, store_contacts, update_jointed_contact_masses
from sandbox.core.dim2.solver.contacts import solve_contacts, warm_start_contacts
from sandbox.core.dim2.solver.ground_friction import (
    prepare_ground_friction,
    solve_ground_friction,
    warm_start_ground_friction,
)
from sandbox.core.dim2.solver.hinge_lanes import prepare_hinges, solve_hinges, warm_start_hinges
from sandbox.core.dim2.solver.jointed_restitution import (
    apply_joint_edits_before_bounces,
    list_jointed_bounces,
    solve_jointed_bounces,
)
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
    """Choose a solver for each contact, and load every constraint with its impulses from the last step."""
    find_overlaps(state)
    limit_crushing_forces(state)
    choose_direct_contacts(state)
    update_joint_systems(state)
    list_jointed_bounces(state)

    prepare_ground_friction(state)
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
    state.joint_solver.meets_contacts |= moves_wet_bodies(state)


@kernel
def solve(state: State2D) -> None:
    """Run the substeps, and store the impulses of the contacts.

    A constraint may disturb those that were solved before it. So each pass ends with those that must hold most firmly.
    """
    apply_joint_edits_before_bounces(state)
    has_liquids = state.liquid_solver.is_active
    for substep in range(state.substeps):
        # Integrate the velocities, and warm start.
        if has_liquids:
            note_velocities(state)
        if substep and can_reapply_impulses(state):
            integrate_and_reapply_impulses(state)
        else:
            integrate_and_warm_start(state)

        # Run the biased pass.
        if has_liquids:
            liquids.apply_forces(state)
        solve_mouse_constraints(state, (substep + 1) / state.substeps)
        solve_ground_friction(state)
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
        if has_liquids:
            liquids.move(state)
        update_joints(state)
        update_rotating_faces(state, (substep + 1) * state.h)
        update_jointed_contact_masses(state)

        # Run the relax pass.
        solve_ground_friction(state)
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
    """Integrate the velocities, and apply each constraint's impulse from the last substep."""
    # These three must see the velocities before gravity and the warm start change them.
    solve_jointed_bounces(state)
    update_peg_dampers(state)  # Let a rope run freely over a peg.
    update_explicit_springs(state)

    integrate_velocities(state)
    apply_added_inertia(state)  # Steady the links of taut chains.

    warm_start_mouse_constraints(state)
    warm_start_ground_friction(state)
    warm_start_soft_bodies(state)
    warm_start_links(state)
    warm_start_contacts(state)
    warm_start_rolling(state)
    warm_start_hinges(state)
    warm_start_joints(state)
    solve_after_warm_start(state)
    update_tethers(state)


@inline
def moves_wet_bodies(state: State2D) -> bool:
    """Return True if a liquid may push a dynamic body in this step."""
    return state.liquid_solver.is_active and state.liquid_solver.moves_bodies


@inline
def can_reapply_impulses(state: State2D) -> bool:
    """Return True if the only constraints are contacts and ground friction, and no body is carried by a wall or wet.

    A warm start would then give each body exactly the velocity that the constraints gave it in the last substep.
    `integrate_and_reapply_impulses` adds that velocity without visiting any contact. Without this shortcut, a pile of
    10,000 balls and a large pyramid each take 8% longer.
    """
    joints = len(state.joint_graph.islands) - 1 + len(state.joint_solver.blocks)  # Island 0 stands for no island.
    others = len(state.mouse_constraints) + len(state.soft_body_solver.rings) + state.rotating_faces.any_carried
    return joints + others == 0 and not moves_wet_bodies(state)
