"""The impulses of an impact between solids that have a manifold.

All the points that touch at the time of the impact take part, so a box that lands flat also bounces flat. The impact
has two stages, neither of which can add energy. The first has no friction: it stops the points, and then repeats a
share of those impulses as the bounce. The second adds friction, and keeps the points from closing again.
"""

from sandbox.core.base.vectors import clamp_length, dot, length
from sandbox.core.contacts.timing import FLAT_SEPARATION, restitution_at
from sandbox.core.dim3.bodies import update_inverse_inertia, update_sweep
from sandbox.core.dim3.collision.manifolds import lever_of, offset_of, tilting
from sandbox.core.dim3.quaternions import cross, normalized, product, rotation_by, transform
from sandbox.core.state.dim3 import State3D
from sandbox.core.state.records3d import Contact3D
from sandbox.core.state.rigid3d import MAX_POINTS
from sandbox.jit import Vec3, each_bit, kernel, maximum, vec

MAX_PASSES = 24
"""The maximum number of passes over the points in each stage of an impact."""
SETTLED_FRACTION = 1e-4
"""The change in a pass, as a fraction of the whole normal impulse, at which a stage ends."""


@kernel
def velocity_at(state: State3D, contact: Contact3D, offset: Vec3, time: float) -> Vec3:
    """Return the velocity of b's surface relative to a's at a time, and at an offset from the patch's centre."""
    motion, spins, manifold = state.motion, state.rotation.spins, state.manifold_collision.manifolds[contact.manifold]
    gained = motion.velocity_increments[contact.b].linear - motion.velocity_increments[contact.a].linear
    linear = motion.velocities[contact.b].linear - motion.velocities[contact.a].linear + gained * (0.5 + time / state.h)
    angular = cross(spins[contact.b].angular, manifold.anchor_b + offset)
    return linear + angular - cross(spins[contact.a].angular, manifold.anchor_a + offset) - contact.surface_velocity


@kernel
def inverse_mass_along(state: State3D, contact: Contact3D, offset: Vec3, way: Vec3) -> float:
    """Return the speed along a unit vector that a unit impulse along it causes, at an offset in the patch."""
    manifold, total = state.manifold_collision.manifolds[contact.manifold], 0.0
    for body, anchor in ((contact.a, manifold.anchor_a), (contact.b, manifold.anchor_b)):
        lever = cross(anchor + offset, way)
        total += state.motion.inverse_masses[body].linear + dot(
            lever, transform(state.rotation.inverse_inertias[body], lever)
        )
    return total


@kernel
def push_at(state: State3D, contact: Contact3D, offset: Vec3, impulse: Vec3) -> None:
    """Apply an impulse to b, and its opposite to a, at an offset from the patch's centre."""
    manifold, rotation = state.manifold_collision.manifolds[contact.manifold], state.rotation
    for body, anchor, push in ((contact.a, manifold.anchor_a, -impulse), (contact.b, manifold.anchor_b, impulse)):
        state.motion.velocities[body].linear += push * state.motion.inverse_masses[body].linear
        rotation.spins[body].angular += transform(rotation.inverse_inertias[body], cross(anchor + offset, push))


@kernel
def turn_by(state: State3D, body: int, time: float) -> None:
    """Advance a dynamic body's row of `turns` at its spin for a time, which may be negative."""
    turn = state.rotation.turns[body]
    turn.axis, turn.w = normalized(product(rotation_by(state.rotation.spins[body].angular * time), turn))


@kernel
def stop_points(state: State3D, contact: Contact3D, time: float, active: int, bounce: float, friction: float) -> float:
    """Run one stage of an impact on the points whose bits are set in `active`, and return its normal impulse.

    `bounce` is the restitution. `friction` is the normal impulse of the first stage, or 0 in that stage itself. The
    points' `share` holds their impulses meanwhile.
    """
    points, manifold = state.manifold_collision.points, state.manifold_collision.manifolds[contact.manifold]
    first, normal, total = MAX_POINTS * contact.manifold, contact.normal, 0.0
    center = rubbing = vec(0.0, 0.0, 0.0)
    for index in each_bit(active):
        point = points[first + index]
        center += offset_of(contact, manifold, point) * (point.share / friction if friction else 0.0)
        point.share = 0.0
    manifold.leading_anchor = manifold.anchor_b + center
    for _ in range(MAX_PASSES):
        change = 0.0
        velocity = velocity_at(state, contact, center, time) if friction else rubbing
        sliding = velocity - normal * dot(velocity, normal)
        if length(sliding) > 1e-9:
            inverse_mass = inverse_mass_along(state, contact, center, sliding / length(sliding))
            new = clamp_length(rubbing - sliding / inverse_mass, contact.friction * (friction + total))
            push_at(state, contact, center, new - rubbing)
            change, rubbing = length(new - rubbing), new
        for index in each_bit(active):
            point = points[first + index]
            offset = offset_of(contact, manifold, point)
            speed = dot(normal, velocity_at(state, contact, offset, time))
            impulse = maximum(-speed / inverse_mass_along(state, contact, offset, normal), -point.share)
            push_at(state, contact, offset, normal * impulse)
            point.share, total, change = point.share + impulse, total + impulse, change + abs(impulse)
        if change <= SETTLED_FRACTION * (total + friction):
            break
    for index in each_bit(active if bounce else 0):
        point = points[first + index]
        push_at(state, contact, offset_of(contact, manifold, point), normal * (point.share * bounce))
        point.share *= 1.0 + bounce
    return total * (1.0 + bounce)


@kernel
def resolve_manifold_impact(state: State3D, contact: Contact3D, time: float, speed: float) -> float:
    """Apply the impulses of an impact at the approach speed `speed`, and return the normal impulse.

    The paths of the bodies are offset, so that their new velocities and spins lead through their poses at `time`.
    """
    motion, rotation, collision, a, b = state.motion, state.rotation, state.manifold_collision, contact.a, contact.b
    manifold, first, active = collision.manifolds[contact.manifold], MAX_POINTS * contact.manifold, 0
    angle_a = rotation.delta_rotations[a].angular + rotation.spins[a].angular * time
    turned = tilting(contact, manifold, angle_a, rotation.delta_rotations[b].angular + rotation.spins[b].angular * time)
    gained = motion.velocity_increments[b].linear - motion.velocity_increments[a].linear
    moved = (motion.velocities[b].linear - motion.velocities[a].linear + gained * (0.5 + 0.5 * time / state.h)) * time
    opened = dot(contact.normal, moved + motion.delta_positions[b].linear - motion.delta_positions[a].linear)
    for index in range(contact.manifold_points):
        point = collision.points[first + index]
        active |= (point.separation + opened + dot(turned, lever_of(point)) < FLAT_SEPARATION) << index
    for body in (a, b):
        if motion.inverse_masses[body].linear > 0.0:
            motion.delta_positions[body].linear += motion.velocities[body].linear * time
            motion.sweeps[body].velocity -= motion.velocities[body].linear
            rotation.delta_rotations[body].angular += rotation.spins[body].angular * time
            turn_by(state, body, time)
            update_inverse_inertia(state, body)

    impulse = stop_points(state, contact, time, active, restitution_at(state, contact, speed), 0.0)
    if impulse > 0.0 and contact.friction > 0.0:
        impulse += stop_points(state, contact, time, active, 0.0, impulse)
    for body in (a, b):
        if motion.inverse_masses[body].linear > 0.0:
            motion.delta_positions[body].linear -= motion.velocities[body].linear * time
            motion.sweeps[body].velocity += motion.velocities[body].linear
            rotation.delta_rotations[body].angular -= rotation.spins[body].angular * time
            turn_by(state, body, -time)
            update_sweep(state, body)
    return impulse
