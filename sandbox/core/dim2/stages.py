"""The 2D form of the stages that `core.stages` declares. The solver's two are in `solver.substeps`."""

from sandbox.core.bodies.fields import apply_fields
from sandbox.core.bodies.motion import prepare_bodies
from sandbox.core.continuous.impacts import resolve_impacts
from sandbox.core.dim2.collision.link_colliders import collide_links
from sandbox.core.dim2.collision.narrow_phase import update_contacts
from sandbox.core.dim2.collision.sensors import update_sensors
from sandbox.core.dim2.collision.tunneling import prevent_tunneling
from sandbox.core.dim2.liquid import stages as liquids
from sandbox.core.dim2.solver.ground_friction import commit_ground_friction
from sandbox.core.dim2.solver.hinge_lanes import commit_hinges
from sandbox.core.dim2.solver.mouse import commit_mouse_constraints, prepare_mouse_constraints
from sandbox.core.dim2.solver.soft_bodies import commit_soft_bodies
from sandbox.core.fabric.links import commit_links
from sandbox.core.joints.solver import commit_joints
from sandbox.core.state.dim2 import State2D
from sandbox.jit import inline, resize


@inline
def begin_step(state: State2D) -> None:
    """Do nothing, as 2D carries nothing over from one try at a step to the next."""


@inline
def load_motion(state: State2D) -> None:
    resize(state.last_delta_positions, len(state.bodies))
    resize(state.impact_positions, len(state.bodies))
    prepare_bodies(state)
    apply_fields(state)


@inline
def finish_sweeps(state: State2D) -> None:
    prepare_mouse_constraints(state)


@inline
def collide(state: State2D) -> bool:
    update_contacts(state)
    resolve_impacts(state)
    collide_links(state)
    has_liquids = len(state.liquid_particles) > 1 and liquids.prepare(state)
    state.liquid_solver.is_active = state.fabric.shares_all = has_liquids
    return not state.sleep.newly_woken


@inline
def check_paths(state: State2D) -> None:
    prevent_tunneling(state)
    update_sensors(state)
    if state.liquid_solver.is_active:
        liquids.finish(state)


@inline
def commit_constraints(state: State2D) -> None:
    commit_mouse_constraints(state)
    commit_ground_friction(state)
    commit_links(state)
    commit_hinges(state)
    commit_soft_bodies(state)
    commit_joints(state)


@inline
def commit_liquids(state: State2D) -> None:
    if state.liquid_solver.is_active:
        liquids.commit(state)
