"""The parts of a step that the liquids take.

The step calls `prepare`, then `apply_forces` and `move` in each substep, and then `finish` and `commit`.

The lists of neighbours and touches are made afresh in every step, so the table of particles is their whole state. The
lists are made again in mid-step whenever a particle or a body has gone farther than they allow for.
"""

from sandbox.core.bodies.waking import wake
from sandbox.core.dim2.liquid.colliders import are_bodies_on_course, follow_bodies
from sandbox.core.dim2.liquid.coupling import (
    apply_wall_pressure,
    merge_velocities,
    predict_wall_crowding,
    solve_body_velocities,
    solve_particle_contacts,
)
from sandbox.core.dim2.liquid.gaps import apply_gap_pressure, find_gaps
from sandbox.core.dim2.liquid.grid import sort_particles
from sandbox.core.dim2.liquid.materials import apply_stickiness, compare_liquids, load_materials
from sandbox.core.dim2.liquid.neighbors import list_neighbors
from sandbox.core.dim2.liquid.particles import load_particles, move_particles, store_particles, take_back_move
from sandbox.core.dim2.liquid.pressure import apply_pressure, measure_crowding
from sandbox.core.dim2.liquid.sleep import (
    hash_surroundings,
    is_anything_moving_near,
    is_touched_by_motion,
    update_liquid_sleep,
)
from sandbox.core.dim2.liquid.touches import cut_neighbors_at_walls, list_touches
from sandbox.core.dim2.liquid.walls import add_wall_crowding, guard_particles, measure_touches, remove_squeezed
from sandbox.core.state.dim2 import State2D
from sandbox.jit import copy, kernel, resize


@kernel
def sort_and_load(state: State2D, time_left: float) -> None:
    """Sort the particles into blocks for the rest of the step, and list their touches."""
    solver = state.liquid_solver
    solver.time_left = time_left
    sort_particles(state)
    load_particles(state)
    solver.listings += 1
    resize(solver.touched, 0)
    list_touches(state)


@kernel
def connect_particles(state: State2D) -> None:
    """List the neighbours of the loaded particles, and measure their touches."""
    list_neighbors(state)
    load_materials(state)
    measure_touches(state)
    cut_neighbors_at_walls(state)


@kernel
def prepare(state: State2D) -> bool:
    """Load the particles, and wake the bodies that they may touch. Return False if the liquids stay asleep."""
    solver, settings = state.liquid_solver, state.settings[0].liquid
    may_sleep_on = settings.is_asleep and settings.surroundings == hash_surroundings(state)
    if may_sleep_on and not is_anything_moving_near(state):
        return False
    solver.spacing, solver.origin = settings.spacing, state.liquid_particles[len(state.liquid_particles) // 2].position
    solver.listings, solver.moves_bodies, state.time_left = 0, False, state.dt
    resize(solver.bodies, 0)
    sort_and_load(state, state.dt)
    if may_sleep_on and not is_touched_by_motion(state):
        return False
    for collider in solver.colliders:
        wake(state, solver.bodies[collider.a].body)
        wake(state, solver.bodies[collider.b].body)
    compare_liquids(state)
    connect_particles(state)
    resize(solver.gaps, 0)
    if solver.moves_bodies:
        add_wall_crowding(state)
        find_gaps(state)
    return True


@kernel
def apply_forces(state: State2D) -> None:
    """Apply one substep of all the forces on the particles, and push the bodies back."""
    solver = state.liquid_solver
    add_wall_crowding(state)
    apply_pressure(state)
    if solver.is_sticky:
        apply_stickiness(state)
    apply_wall_pressure(state)
    if solver.moves_bodies:
        merge_velocities(state)
        apply_gap_pressure(state)
        solve_body_velocities(state)
    solve_particle_contacts(state)
    remove_squeezed(state)
    predict_wall_crowding(state)


@kernel
def move(state: State2D) -> None:
    """Move the particles for one substep, after the bodies have moved."""
    keep_touches_current(state)
    if not move_particles(state):
        take_back_move(state)
        store_particles(state)
        if len(state.liquid_solver.stored) > 1:
            sort_and_load(state, state.time_left + state.h)
            connect_particles(state)
            measure_crowding(state)
        move_particles(state)
    keep_out(state)


@kernel
def keep_touches_current(state: State2D) -> None:
    """List the touches again if a body has outrun them. The particles must not have moved since the guard saw them."""
    if not are_bodies_on_course(state):
        list_touches(state)
        measure_touches(state)


@kernel
def keep_out(state: State2D) -> None:
    """Bring the colliders to where their bodies are, and keep the particles outside them."""
    follow_bodies(state)
    guard_particles(state)
    measure_touches(state)


@kernel
def finish(state: State2D) -> None:
    """Follow the bodies that were moved after the last substep, and store the particles."""
    if state.liquid_solver.moves_bodies:
        keep_touches_current(state)
        keep_out(state)
    measure_crowding(state)
    store_particles(state)


@kernel
def commit(state: State2D) -> None:
    """Write the particles to their table, and decide whether the liquids sleep."""
    stored = state.liquid_solver.stored
    resize(state.liquid_particles, len(stored))
    for row in range(1, len(stored)):
        copy(state.liquid_particles[row], stored[row])
    update_liquid_sleep(state)
