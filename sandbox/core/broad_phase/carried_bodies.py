"""Finding carried bodies, which a fast rotating wall (the carrier) takes round with it, such as the load of a drum.

Sweeps and the time-of-impact pass expect a body to follow a straight line, but a carried body's path bends within one
step. So the time-of-impact pass skips a carried body. Instead, the body gets a contact with every shape that it
could reach, and the substeps recompute those contacts as it moves.
"""

from sandbox.core.base.tolerances import MAX_MARGIN_ROTATION
from sandbox.core.base.vectors import is_zero, length
from sandbox.core.state.collision import Proxy
from sandbox.core.state.state import State
from sandbox.core.state.tables import KINEMATIC, Contact
from sandbox.jit import hook, inline, kernel, maximum, minimum, resize

MIN_BEND = 0.005
"""The distance by which a path must leave a straight line in one step to count as bent, in metres."""
FREE, CARRIED, CARRIER = range(3)
"""The marks that `find_carried_bodies` gives to bodies."""
WALL_MASS_RATIO = 4.0
"""The mass ratio above which a dynamic body acts as a wall to a lighter body, which can hardly slow it."""


@hook
def spin_rate(state: State, body: int) -> float:
    """Return how fast a body rotates, in rad/s, as far as that can carry another body round."""
    raise NotImplementedError


@inline
def is_carried(state: State, proxy: Proxy) -> bool:
    """Return whether a shape belongs to a carried body. This holds once `update_bounds` has filled its proxy."""
    return proxy.fast_rotating and proxy.constrained and state.motion.sweeps[proxy.body].margin > 0.0


@inline
def can_carry(state: State, index: int) -> bool:
    """Return whether a body rotates fast, and may be a container or a part of one.

    A single convex shape that rotates about its own middle is no carrier: like a bat, it throws its load off at once.
    """
    if spin_rate(state, index) * state.dt <= MAX_MARGIN_ROTATION:
        return False
    body = state.bodies[index]
    return body.compound or (body.kind == KINEMATIC and not is_zero(state.shapes[body.first_shape].centroid))


@inline
def has_pushed(contact: Contact) -> bool:
    """Return whether a contact pushed during its step, other than in a bounce."""
    return contact.force + contact.second_force > 0.0 or (contact.impulse > 0.0 and contact.restitution == 0.0)


@kernel
def mark_carried(state: State, pusher: int, body: int) -> bool:
    """Mark a body as carried if `pusher`, a carrier or a carried body, bends its path. Return whether it is new."""
    marks, masses = state.broad_phase.carry_marks, state.motion.inverse_masses
    if marks[pusher] == FREE or marks[body] == CARRIED or masses[body].linear == 0.0:
        return False
    if marks[pusher] == CARRIER and masses[body].linear <= WALL_MASS_RATIO * masses[pusher].linear:
        return False
    bend = 0.5 * length(state.bodies[body].acceleration) * state.dt * state.dt
    # A carried body cannot carry a much heavier carrier, which is probably its own.
    is_heavy = masses[pusher].linear > WALL_MASS_RATIO * masses[body].linear
    if bend < MIN_BEND or (marks[pusher] == CARRIED and marks[body] == CARRIER and is_heavy):
        return False
    sweep, inner_radius = state.motion.sweeps[body], state.shapes[state.bodies[body].first_shape].inner_radius
    marks[body], sweep.check_tunneling = CARRIED, True
    sweep.margin = maximum(minimum(bend, maximum(inner_radius, MIN_BEND)), sweep.margin)
    return True


@kernel
def find_carried_bodies(state: State) -> bool:
    """Fill `state.broad_phase.carry_marks` and return True, or return False if no body is a carrier.

    The marks spread from the carriers along the last step's contacts.
    """
    marks, any_carrier = state.broad_phase.carry_marks, False
    for index in range(len(state.bodies)):
        any_carrier |= can_carry(state, index)
    if not any_carrier:
        return False
    resize(marks, len(state.bodies))
    for index in range(len(state.bodies)):
        marks[index] = CARRIER if can_carry(state, index) else FREE
    spreading = True
    while spreading:
        spreading = False
        for contact in state.last_contacts:
            if marks[contact.a] | marks[contact.b] and has_pushed(contact):
                spreading |= mark_carried(state, contact.a, contact.b) | mark_carried(state, contact.b, contact.a)
    return True
