"""Finding riders: the bodies that a fast rotating wall carries round with it, such as the load of a drum.

Sweeps and the impact pass expect a body to follow a straight line, and a rider's path bends within one step. So the
impact pass leaves a rider alone, as it does a jointed body. A rider gets a contact with all that it could reach, and
the substeps compute those contacts again as it moves.
"""

from sandbox.core.base.tolerances import MAX_MARGIN_TURN
from sandbox.core.base.vectors import is_zero, length
from sandbox.core.state.collision import Proxy
from sandbox.core.state.state import State
from sandbox.core.state.tables import KINEMATIC, Contact
from sandbox.jit import hook, inline, kernel, maximum, minimum, resize

LEAST_BEND = 0.005
"""m. A path that strays less than this from a straight line in one step counts as straight."""
FREE, CARRIED, CARRIER = range(3)
"""What `find_carried_bodies` marks a body as."""
WALL_MASS_RATIO = 4.0
"""A free body keeps turning against what it touches if it is this many times as heavy."""


@hook
def spin_rate(state: State, body: int) -> float:
    """Return how fast a body rotates, in rad/s, as far as that can carry another body round."""
    raise NotImplementedError


@inline
def is_carried(state: State, proxy: Proxy) -> bool:
    return proxy.fast_rotating and proxy.constrained and state.motion.sweeps[proxy.body].margin > 0.0


@inline
def can_carry(state: State, index: int) -> bool:
    """Return True if a body rotates fast, and may be a container or a part of one.

    One convex shape that turns about its own middle is a bat, which throws its load off at once.
    """
    if spin_rate(state, index) * state.dt <= MAX_MARGIN_TURN:
        return False
    body = state.bodies[index]
    return body.compound or (body.kind == KINEMATIC and not is_zero(state.shapes[body.first_shape].centroid))


@inline
def has_held(contact: Contact) -> bool:
    """Return True if a contact pushed in its step, other than in a bounce."""
    return contact.force + contact.second_force > 0.0 or (contact.impulse > 0.0 and contact.restitution == 0.0)


@kernel
def take_along(state: State, pusher: int, body: int) -> bool:
    """Mark a body as a rider if a carrier or another rider bends its path. Return True if the mark is new."""
    marks, masses = state.broad_phase.carry_marks, state.motion.inverse_masses
    if marks[pusher] == FREE or marks[body] == CARRIED or masses[body].linear == 0.0:
        return False
    if marks[pusher] == CARRIER and masses[body].linear <= WALL_MASS_RATIO * masses[pusher].linear:
        return False
    bend = 0.5 * length(state.bodies[body].acceleration) * state.dt * state.dt
    if bend < LEAST_BEND or (marks[pusher] == CARRIED and marks[body] == CARRIER and not is_small(state, body, pusher)):
        return False
    path, core = state.motion.sweeps[body], state.shapes[state.bodies[body].first_shape].inner_radius
    marks[body], path.check_tunneling = CARRIED, True
    path.margin = maximum(minimum(bend, maximum(core, LEAST_BEND)), path.margin)
    return True


@inline
def is_small(state: State, body: int, rider: int) -> bool:
    """Return True unless a body is so much heavier than a rider that it could be what carries the rider."""
    return state.motion.inverse_masses[rider].linear <= WALL_MASS_RATIO * state.motion.inverse_masses[body].linear


@kernel
def find_carried_bodies(state: State) -> bool:
    """Mark the riders in `state.broad_phase.carry_marks`, by following the last step's contacts. Return False if
    there is no carrier."""
    any_carrier = False
    for index in range(len(state.bodies)):
        any_carrier |= can_carry(state, index)
    if not any_carrier:
        return False
    resize(state.broad_phase.carry_marks, len(state.bodies))
    for index in range(len(state.bodies)):
        state.broad_phase.carry_marks[index] = CARRIER if can_carry(state, index) else FREE
    spreading = True
    while spreading:
        spreading = False
        for contact in state.last_contacts:
            if state.broad_phase.carry_marks[contact.a] | state.broad_phase.carry_marks[contact.b] and has_held(
                contact
            ):
                spreading |= take_along(state, contact.a, contact.b) | take_along(state, contact.b, contact.a)
    return True
