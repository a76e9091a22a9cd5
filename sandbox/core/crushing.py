"""Limiting the force with which a kinematic body crushes dynamic ones.

Nothing stops a kinematic body, so its contact gains force in every substep, and so do the contacts that resist it.
Those forces cancel only while all the contacts last. If one ended, the warm start of the rest would shoot a body out.
So they are all scaled down together, to the force that just presses the kinematic body's contact deep.
"""

from sandbox.core.contacts.depth import DEEP_SPEED
from sandbox.core.solver.softness import contact_softness
from sandbox.core.state.collision import Proxy
from sandbox.core.state.state import State
from sandbox.jit import inline, kernel, minimum, resize

MAX_CRUSHED_LAYERS = 8
"""The number of layers of bodies through which a crushing force is sure to be followed."""


@inline
def is_kinematic(proxy: Proxy) -> bool:
    return not (proxy.dynamic or proxy.static)


@kernel
def find_crushed_bodies(state: State) -> bool:
    """Give each body that a kinematic one crushes the fraction of its forces to keep. Return True if there is any."""
    pairs, proxies, fractions = state.broad_phase.pairs, state.broad_phase.proxies, state.deep_overlap.kept_fractions
    max_speed = DEEP_SPEED / contact_softness(state.h, True).compliance
    resize(fractions, 0)
    for number in range(1, len(pairs)):
        pair = pairs[number]
        if pair.deep and (is_kinematic(proxies[pair.a]) or is_kinematic(proxies[pair.b])):
            contact, masses = state.narrow_phase.contacts[pair.contact], state.motion.inverse_masses
            inverse_mass = masses[contact.a].linear + masses[contact.b].linear
            speed = (contact.force + contact.second_force) * state.h * inverse_mass
            if speed > max_speed:
                if len(fractions) == 0:
                    resize(fractions, len(state.bodies))
                    for index in range(len(fractions)):
                        fractions[index] = 1.0
                body = proxies[pair.a if proxies[pair.a].dynamic else pair.b].body
                fractions[body] = minimum(max_speed / speed, fractions[body])
    return len(fractions) > 0


@kernel
def limit_crushing_forces(state: State) -> None:
    """Scale down the warm start of the crushed bodies, and of the bodies that they press deep into."""
    if not (state.narrow_phase.any_deep and find_crushed_bodies(state)):
        return
    pairs, proxies, fractions = state.broad_phase.pairs, state.broad_phase.proxies, state.deep_overlap.kept_fractions
    for _ in range(MAX_CRUSHED_LAYERS):
        for number in range(1, len(pairs)):
            if pairs[number].deep:
                a, b = proxies[pairs[number].a], proxies[pairs[number].b]
                if a.dynamic and b.dynamic:
                    fractions[a.body] = fractions[b.body] = minimum(fractions[a.body], fractions[b.body])
    for index in range(state.narrow_phase.first_awake, len(state.narrow_phase.contacts)):
        contact = state.narrow_phase.contacts[index]
        fraction = minimum(fractions[contact.a], fractions[contact.b])
        contact.force *= fraction
        contact.second_force *= fraction
        contact.friction_force *= fraction
