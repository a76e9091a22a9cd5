"""The direct solve of a chain, which is a system of plain hinges and rigid rods that lie one after another.

This gives the same result as the general solve in `core.joints`, and a long chain takes less than half the time. Each
link shares a body with only the next, so the matrix is tridiagonal. The factorisation and the substitutions are then
simple loops that hand their result from link to link (the Thomas algorithm). No Jacobian is stored, as two anchors
give it, and each body's velocity is written only once, so it needs no float64 copy.

Every link is treated as a hinge, whose two rows are the x and y of the speed at which its two points part. A rod's own
rows are the same two, rotated to its axis. So only its impulse and its error need rotating.

A chain keeps its blocks. In a step that needs more than this module can do, they are solved in the general way.
"""

from sandbox.core.base.vectors import clamp, cross, direction, dot, length, perpendicular, rotate, unrotate
from sandbox.core.joints.bodies import load_velocities, store_velocities, update_poses
from sandbox.core.joints.damping import MAX_TENSION_RETRIES, MIN_DAMPER_MASS, add_inertia, add_tension, damper_of
from sandbox.core.joints.factor import REGULARIZATION
from sandbox.core.joints.passes import LARGE_ERROR, MAX_WARM_START_CHANGE, bias_fraction_for
from sandbox.core.joints.row_bounds import max_corrected_error
from sandbox.core.joints.rows import impulses_of, is_first_substep, max_velocity_change
from sandbox.core.solver.softness import JOINT_CORRECTION
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.joints import ChainLink, JointSystem, SolverBody
from sandbox.core.state.tables import ROD
from sandbox.jit import Vec, inline, kernel, maximum, minimum, vec


@kernel
def load_chain(state: State2D, system: JointSystem) -> None:
    """Fill a chain's links from its blocks, and set `system.uses_links` unless this step needs the general solve.

    Bounces, deep overlaps and rods that change their length all need it.
    """
    solver = state.joint_solver
    uses_links = not system.may_bounce and len(state.deep_overlap.overlaps) == 0
    for index in range(system.first_block, system.end_block):
        block, link, source = solver.blocks[index], solver.links[index], solver.link_sources[index]
        joint = state.joints[block.joint]
        link.is_rod = joint.kind == ROD
        uses_links &= joint.length_rate == 0.0 and (joint.low == joint.high or not link.is_rod)
        anchor_a = joint.anchor_a - solver.poses[block.a].local_center
        anchor_b = joint.anchor_b - solver.poses[block.b].local_center
        if link.is_reversed:
            link.a, source.anchor_a, source.anchor_length_a = block.b, anchor_b, block.anchor_length_b
            link.b, source.anchor_b, source.anchor_length_b = block.a, anchor_a, block.anchor_length_a
        else:
            link.a, source.anchor_a, source.anchor_length_a = block.a, anchor_a, block.anchor_length_a
            link.b, source.anchor_b, source.anchor_length_b = block.b, anchor_b, block.anchor_length_b
        source.tension, source.pair_mass, source.spin_margin = block.tension, block.pair_mass, block.spin_margin
        source.rest, link.damper_softness = joint.high, 0.0
        link.impulse, link.total_impulse = impulses_of(block) * sign_of(link), vec(0.0, 0.0)
    system.uses_links, system.may_bounce = uses_links, False


@kernel
def store_chain(state: State2D, system: JointSystem) -> None:
    """Copy the impulses and the tensions of a chain's links to its blocks. A rod's damper counts as no force."""
    solver = state.joint_solver
    for index in range(system.first_block, system.end_block):
        block, link = solver.blocks[index], solver.links[index]
        first, second = sign_of(link), 0.0 if link.is_rod else sign_of(link)
        block.first.impulse, block.first.total_impulse = link.impulse.x * first, link.total_impulse.x * first
        block.second.impulse, block.second.total_impulse = link.impulse.y * second, link.total_impulse.y * second
        block.tension = solver.link_sources[index].tension


@inline
def sign_of(link: ChainLink) -> float:
    """Return -1 if a link's impulse is the opposite of its joint's, or else 1. A rod is the same from either end."""
    return -1.0 if link.is_reversed and not link.is_rod else 1.0


@inline
def squared_tension_of(link: ChainLink) -> float:
    return minimum(link.impulse.x, 0.0) ** 2 if link.is_rod else dot(link.impulse, link.impulse)


@kernel
def write_links(state: State2D, system: JointSystem) -> None:
    """Measure a chain's links for the bodies' current poses, and damp them as `damp_blocks` would."""
    solver, limit, max_error = state.joint_solver, max_corrected_error(state.h), 0.0
    for index in range(system.first_block, system.end_block):
        link, source = solver.links[index], solver.link_sources[index]
        a, b = solver.poses[link.a], solver.poses[link.b]
        link.anchor_a, link.anchor_b = rotate(source.anchor_a, a.rotation), rotate(source.anchor_b, b.rotation)
        error = b.center - a.center + link.anchor_b - link.anchor_a
        add_tension(source, solver.bodies[link.a], solver.bodies[link.b], squared_tension_of(link), state.h)
        margin = source.spin_margin
        if link.is_rod:
            distance = length(error)
            link.axis, source.length = direction(error, distance), maximum(maximum(distance, source.rest), 1e-3)
            error = vec(distance - source.rest, 0.0)
            mass, margin = damper_of(source, state.h)
            link.damper_softness = 1.0 / mass if mass > MIN_DAMPER_MASS else 0.0
        link.max_tension = 2.0 * source.tension + margin
        link.error = vec(clamp(error.x, -limit, limit), clamp(error.y, -limit, limit))
        max_error = maximum(maximum(abs(error.x), abs(error.y)), max_error)
    system.has_large_error = max_error > LARGE_ERROR


@inline
def invert_pivot(link: ChainLink, xx: float, xy: float, yy: float) -> tuple[Vec, Vec, float]:
    """Return the inverse of the pivot S = [[xx, xy], [xy, yy]], as two rows and a factor for both.

    The factor is kept apart so that the next link can go on with the rows while it waits for the division. A rod along
    u adds the softness 1 / m across u, which gives the inverse (m adj(S) + u uᵀ) / (m det(S) + uᵀ S u). Without a
    damper, m is 0.
    """
    top, bottom, determinant = vec(yy, -xy), vec(-xy, xx), xx * yy - xy * xy
    if not link.is_rod:
        return top, bottom, 1.0 / determinant
    u, mass = link.axis, 1.0 / link.damper_softness if link.damper_softness > 0.0 else 0.0
    along = xx * (u.x * u.x) + yy * (u.y * u.y) + xy * (2.0 * u.x * u.y)
    return top * mass + u * u.x, bottom * mass + u * u.y, 1.0 / (determinant * mass + along)


@kernel
def factorize_chain(state: State2D, system: JointSystem) -> None:
    """Factorise a chain's matrix as L D Lᵀ."""
    solver, scale = state.joint_solver, 0.0
    top = bottom = last_arm = vec(0.0, 0.0)  # These and `scale` belong to the link before.
    for index in range(system.first_block, system.end_block):
        link = solver.links[index]
        a, b = solver.bodies[link.a], solver.bodies[link.b]
        arm_a, arm_b = perpendicular(link.anchor_a), perpendicular(link.anchor_b)
        turn_a, turn_b = arm_a * a.inverse_inertia, arm_b * b.inverse_inertia
        xx = a.inverse_mass + b.inverse_mass + (turn_a.x * arm_a.x + turn_b.x * arm_b.x)
        xy = turn_a.x * arm_a.y + turn_b.x * arm_b.y
        yy = a.inverse_mass + b.inverse_mass + (turn_a.y * arm_a.y + turn_b.y * arm_b.y)
        link.softness = 0.5 * REGULARIZATION * (xx + yy)

        # An impulse on the link before gives this link's point on a the velocity [upper, lower] times that impulse.
        upper = vec(a.inverse_mass + turn_a.x * last_arm.x, turn_a.x * last_arm.y)
        lower = vec(turn_a.y * last_arm.x, a.inverse_mass + turn_a.y * last_arm.y)
        carry_top, carry_bottom = top * upper.x + bottom * upper.y, top * lower.x + bottom * lower.y
        link.carry_top, link.carry_bottom = carry_top * scale, carry_bottom * scale
        xx = xx + link.softness - dot(carry_top, upper) * scale
        xy = xy - dot(carry_top, lower) * scale
        yy = yy + link.softness - dot(carry_bottom, lower) * scale
        top, bottom, scale = invert_pivot(link, xx, xy, yy)
        link.pivot_top, link.pivot_bottom, last_arm = top * scale, bottom * scale, arm_b


@kernel
def update_chain(state: State2D, system: JointSystem) -> None:
    """Measure, damp and factorise a chain for its bodies' current poses."""
    update_poses(state, system.first_body, system.end_body)
    write_links(state, system)
    add_inertia(state, system, False)
    factorize_chain(state, system)


@inline
def push_body(state: State2D, body: SolverBody, impulse: Vec, angular_impulse: float) -> None:
    """Change a body's velocity by the sum of the impulses of its two links."""
    if body.inverse_mass > 0.0:
        velocity = state.motion.velocities[body.body]
        velocity.linear += impulse * body.inverse_mass
        velocity.angular += angular_impulse * body.inverse_inertia


@kernel
def warm_start_chain(state: State2D, system: JointSystem) -> None:
    """Apply the impulses of a chain's links again, and add them to the totals of the step."""
    solver, last, last_angular = state.joint_solver, vec(0.0, 0.0), 0.0
    for index in range(system.first_block, system.end_block):
        link = solver.links[index]
        impulse = link.impulse
        if not is_first_substep(state):
            link.total_impulse += impulse
        if link.is_rod:
            link.impulse = vec(impulse.x, impulse.y if link.damper_softness > 0.0 else 0.0)
            impulse = rotate(link.impulse, link.axis)
        push_body(state, solver.bodies[link.a], last - impulse, last_angular - cross(link.anchor_a, impulse))
        last, last_angular = impulse, cross(link.anchor_b, impulse)
    push_body(state, solver.bodies[solver.links[system.end_block - 1].b], last, last_angular)


@kernel
def solve_links(state: State2D, system: JointSystem, bias_rate: float) -> bool:
    """Solve a factorised chain and apply the impulses, as `solve_once` does. Return True if a tension has jumped."""
    solver, velocities = state.joint_solver, state.motion.velocities
    first_body = solver.bodies[solver.links[system.first_block].a]
    linear, spin = velocities[first_body.body].linear, velocities[first_body.body].angular
    unknown = vec(0.0, 0.0)

    # Substitute forwards, with the speed that each link lacks as its right-hand side.
    for index in range(system.first_block, system.end_block):
        link = solver.links[index]
        target = link.error * -bias_rate - link.impulse * link.softness if bias_rate > 0.0 else vec(0.0, 0.0)
        if link.is_rod:
            target = rotate(vec(target.x, -link.damper_softness * link.impulse.y), link.axis)
        target += linear + perpendicular(link.anchor_a) * spin
        velocity = velocities[solver.bodies[link.b].body]
        linear, spin = velocity.linear, velocity.angular
        lacking = target - (linear + perpendicular(link.anchor_b) * spin)
        unknown = lacking + vec(dot(link.carry_top, unknown), dot(link.carry_bottom, unknown))
        link.unknown = link.pivot_top * unknown.x + link.pivot_bottom * unknown.y

    # Substitute backwards. A body is pushed once the impulses of both its links are known.
    carried, last, last_angular, has_jumped = vec(0.0, 0.0), vec(0.0, 0.0), 0.0, False
    for index in range(system.end_block - 1, system.first_block - 1, -1):
        link = solver.links[index]
        impulse = link.unknown + carried
        carried = link.carry_top * impulse.x + link.carry_bottom * impulse.y
        push_body(state, solver.bodies[link.b], impulse - last, cross(link.anchor_b, impulse) - last_angular)
        last, last_angular = impulse, cross(link.anchor_a, impulse)
        link.impulse += unrotate(impulse, link.axis) if link.is_rod else impulse
        if bias_rate > 0.0 and squared_tension_of(link) > link.max_tension**2:
            has_jumped = True
    push_body(state, first_body, -last, -last_angular)
    return has_jumped


@kernel
def solve_with_bias(state: State2D, system: JointSystem) -> bool:
    """Solve a chain with as much bias as `solve_directly` would allow. Return True if a tension has jumped."""
    solver, bias_rate, work = state.joint_solver, JOINT_CORRECTION / state.h, 0.0
    has_jumped = solve_links(state, system, bias_rate)
    if not (system.has_large_error and solver.meets_contacts):
        return has_jumped
    for index in range(system.first_block, system.end_block):
        work -= dot(solver.links[index].impulse, solver.links[index].error) * bias_rate
    fraction = bias_fraction_for(state, system, work)
    return solve_links(state, system, bias_rate * fraction) if fraction < 1.0 else has_jumped


@kernel
def solve_chain(state: State2D, system: JointSystem) -> None:
    """Run the present pass over a chain. After the last pass of the step, store the results in its blocks."""
    if not state.joint_solver.is_biased:
        solve_links(state, system, 0.0)
        if state.time_left < 0.5 * state.h:
            store_chain(state, system)
        return
    for retry in range(MAX_TENSION_RETRIES + 1):
        if not solve_with_bias(state, system) or retry == MAX_TENSION_RETRIES:
            break
        write_links(state, system)
        load_velocities(state, system.first_body, system.end_body)
        add_inertia(state, system, True)
        store_velocities(state, system.first_body, system.end_body)
        factorize_chain(state, system)


@kernel
def solve_jolted_chain(state: State2D, system: JointSystem) -> None:
    """Solve a chain if its warm start has jolted a body. See `solve_after_warm_start`."""
    load_velocities(state, system.first_body, system.end_body)
    if max_velocity_change(state, system, state.motion.free_velocities) > MAX_WARM_START_CHANGE:
        solve_links(state, system, 0.0)
