"""The substep loop in 3D. It is the soft-step solver that `dim2.solver.substeps` explains."""

from sandbox.core.bodies.motion import integrate_and_reapply_impulses, integrate_positions, integrate_velocities
from sandbox.core.crushing import limit_crushing_forces
from sandbox.core.deep_overlap import find_overlaps, separate_overlaps
from sandbox.core.dim3.bodies import integrate_spins
from sandbox.core.dim3.collision.rotating_faces import update_rotating_faces
from sandbox.core.dim3.joints.bodies import find_jointed_contacts, rest_added_inertia
from sandbox.core.dim3.joints.crushing import release_crushed_bodies
from sandbox.core.dim3.joints.limbs import prepare_limbs, solve_limbs, update_limbs, warm_start_limbs
from sandbox.core.dim3.solver.bends import prepare_bends, solve_bends, warm_start_bends
from sandbox.core.dim3.solver.contacts import prepare_contacts, solve_contacts, store_contacts, warm_start_contacts
from sandbox.core.dim3.solver.fabric_contacts import (
    solve_fabric_contacts,
    store_fabric_contacts,
    update_fabric_contacts,
    warm_start_fabric_contacts,
)
from sandbox.core.dim3.solver.jointed_impacts import list_jointed_contacts, resolve_jointed_impacts
from sandbox.core.dim3.solver.manifold_blocks import store_manifolds
from sandbox.core.dim3.solver.manifolds import solve_manifolds, warm_start_manifolds
from sandbox.core.dim3.solver.mouse import solve_mouse_constraints
from sandbox.core.dim3.solver.refinement import clamp_link_stretches
from sandbox.core.dim3.solver.rotors import integrate_rotations, prepare_rotors
from sandbox.core.fabric.links import prepare_links, solve_links, warm_start_links
from sandbox.core.fabric.tethers import prepare_tethers, solve_tethers, update_tethers
from sandbox.core.joints.solver import (
    load_joints,
    prepare_joints,
    solve_after_warm_start,
    solve_joints,
    update_explicit_springs,
    update_joints,
    warm_start_joints,
)
from sandbox.core.joints.systems import update_joint_systems
from sandbox.core.state.dim3 import State3D
from sandbox.jit import inline, kernel


@kernel
def prepare_constraints(state: State3D) -> None:
    """Lay out the contacts and joints for their solvers, each with the impulses of the last step."""
    release_crushed_bodies(state)
    find_overlaps(state)
    limit_crushing_forces(state)
    prepare_rotors(state)
    update_joint_systems(state)
    load_joints(state)
    prepare_joints(state)
    find_jointed_contacts(state)
    list_jointed_contacts(state)
    prepare_limbs(state)
    prepare_links(state)
    prepare_tethers(state)
    prepare_bends(state)
    prepare_contacts(state)
    update_fabric_contacts(state)


@kernel
def solve(state: State3D) -> None:
    """Run the substeps. In each pass, the constraints that must hold most firmly are solved last."""
    for substep in range(state.substeps):
        resolve_jointed_impacts(state, True)

        # Integrate the velocities, and warm start.
        update_explicit_springs(state)
        reapplies = substep > 0 and can_reapply_impulses(state)
        if reapplies:
            integrate_and_reapply_impulses(state)
        else:
            integrate_velocities(state)
        integrate_spins(state, reapplies)
        rest_added_inertia(state)
        warm_start_links(state)
        warm_start_bends(state)
        warm_start_fabric_contacts(state)
        if not reapplies:
            warm_start_contacts(state)
            warm_start_manifolds(state)
        warm_start_limbs(state)
        warm_start_joints(state)
        solve_after_warm_start(state)

        # Run the biased pass.
        solve_bends(state)
        solve_mouse_constraints(state, (substep + 1) / state.substeps)
        update_tethers(state)
        clamp_link_stretches(state)
        solve_links(state, True)
        solve_tethers(state)
        solve_fabric_contacts(state, True)
        solve_contacts(state, True)
        solve_manifolds(state, True)
        solve_limbs(state, True)
        solve_joints(state, True)
        resolve_jointed_impacts(state, False)

        # Integrate the positions, and update the constraints for the new poses.
        integrate_positions(state)
        integrate_rotations(state)
        state.time_left -= state.h
        update_fabric_contacts(state)
        update_limbs(state)
        update_joints(state)
        update_rotating_faces(state)

        # Run the relax pass.
        solve_links(state, False)
        solve_fabric_contacts(state, False)
        solve_contacts(state, False)
        solve_manifolds(state, False)
        solve_limbs(state, False)
        solve_joints(state, False)
    store_contacts(state)
    store_manifolds(state)
    store_fabric_contacts(state)
    separate_overlaps(state)


@inline
def can_reapply_impulses(state: State3D) -> bool:
    """Return True if there are manifolds, and the only constraints are contacts that keep their normals for the step.

    A warm start would then give each body exactly the velocity that the constraints gave it in the last substep. Adding
    that without visiting any contact spares a fifth of the time of the substeps.
    """
    others = len(state.joints) - 1 + len(state.mouse_constraints) + len(state.fabric_collision.contacts)
    others += len(state.contact_solver.rotating_lanes) + len(state.manifold_solver.rolling)
    return others == 0 and len(state.manifold_solver.face_blocks) > 0
