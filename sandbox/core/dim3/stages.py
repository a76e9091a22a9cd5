"""The 3D stages of the step, which `core.stages` declares. `prepare_constraints` and `solve` are in `solver`."""

from sandbox.core.bodies.fields import apply_fields
from sandbox.core.bodies.motion import prepare_bodies
from sandbox.core.continuous.impacts import resolve_impacts
from sandbox.core.dim3.bodies import update_sweeps
from sandbox.core.dim3.collision.fabric_contacts import add_fabric_contacts, sweep_fabrics
from sandbox.core.dim3.collision.fabric_pairs import has_fabric
from sandbox.core.dim3.collision.narrow_phase import update_contacts
from sandbox.core.dim3.collision.sensors import update_sensors
from sandbox.core.dim3.collision.tunneling import prevent_tunneling
from sandbox.core.dim3.forces import apply_wind_to_cloth
from sandbox.core.dim3.joints.closing import close_displaced_joints
from sandbox.core.dim3.joints.limbs import commit_limbs
from sandbox.core.dim3.solver.bends import commit_bends
from sandbox.core.dim3.solver.mouse import commit_mouse_constraints, prepare_mouse_constraints
from sandbox.core.dim3.solver.refinement import commit_refinement, refine_substeps
from sandbox.core.fabric.links import commit_links
from sandbox.core.joints.solver import commit_joints
from sandbox.core.state.dim3 import State3D
from sandbox.core.state.state import joints_changed
from sandbox.jit import inline, resize


@inline
def begin_step(state: State3D) -> None:
    """Start from the number of substeps that the last step chose. An earlier try at this step may have raised it."""
    state.substep_doublings = state.last_refinement[0].doublings


@inline
def load_motion(state: State3D) -> None:
    """Load the moving bodies, with the velocity that gravity, forces, fields and wind on cloth will add."""
    if state.substep_doublings != state.refinement.planned_doublings:  # The layout of the links depends on the substep.
        state.refinement.planned_doublings = state.substep_doublings
        joints_changed(state)
    rotation = state.rotation
    for rows in (rotation.spins, rotation.delta_rotations, rotation.spin_increments, rotation.damping_factors):
        resize(rows, len(state.bodies))
    resize(rotation.inverse_inertias, len(state.bodies))
    resize(rotation.free_spins, len(state.bodies))
    resize(rotation.turns, len(state.bodies))
    prepare_bodies(state)
    apply_fields(state)
    apply_wind_to_cloth(state)


@inline
def finish_sweeps(state: State3D) -> None:
    """Prepare the mouse constraints, and set the sweep along which each body is expected to move."""
    prepare_mouse_constraints(state)
    update_sweeps(state)


@inline
def any_sweep_changed(state: State3D) -> bool:
    """Return True if an impact may have changed a sweep. Each body that is hit is marked for the tunnelling check."""
    changed = False
    for sweep in state.motion.sweeps:
        changed |= sweep.check_tunneling
    return changed


@inline
def collide(state: State3D) -> bool:
    """Make the contacts, and resolve hard impacts.

    Return False if collision must run again, because an island has woken or the step needs more substeps.
    """
    update_contacts(state)
    sweep_fabrics(state)
    resolve_impacts(state)
    if state.continuous.any_impact and has_fabric(state) and any_sweep_changed(state):
        sweep_fabrics(state)
    add_fabric_contacts(state)
    return not (state.sleep.newly_woken or refine_substeps(state))


@inline
def check_paths(state: State3D) -> None:
    """Stop each body at any wall that it crossed, let its joints follow it, and test the sensors."""
    prevent_tunneling(state)
    if close_displaced_joints(state):
        prevent_tunneling(state)
    update_sensors(state)


@inline
def commit_constraints(state: State3D) -> None:
    """Keep the forces of the constraints and the number of substeps for the next step."""
    commit_mouse_constraints(state)
    commit_refinement(state)
    commit_links(state)
    commit_bends(state)
    commit_joints(state)
    commit_limbs(state)


@inline
def commit_liquids(state: State3D) -> None:
    """Do nothing, as a 3D world has no liquids."""
