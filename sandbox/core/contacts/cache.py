"""The contact cache, which matches each new contact with the last step's contact between the same shapes.

A matched contact inherits the old forces, to warm start the solver, and whether it was touching, for events.

Contacts between still bodies are not recomputed. They lie at the front of both the last step's rows and this step's
rows. The two sets of rows are swapped after each step, so after two steps of copying those contacts cost nothing.
"""

from sandbox.core.solver.batches import CONTACTS_AHEAD
from sandbox.core.state.collision import Pair
from sandbox.core.state.state import State
from sandbox.core.state.tables import SENSOR, SOLVED_DIRECTLY, Contact
from sandbox.jit import clear, copy, inline, kernel, prefetch, push, resize


@inline
def slot_of(state: State, a: int, b: int) -> int:
    """Return the hash slot of two shapes. Neighbouring pairs of a regular pile get slots that are close in memory."""
    return (a + ((b - a) * 0x9E3779B1 >> 8)) & (len(state.contact_cache.heads) - 1)


@inline
def is_awake(state: State, contact: Contact) -> bool:
    return state.motion.moving[contact.a] | state.motion.moving[contact.b]


@kernel
def prepare_contact_cache(state: State) -> None:
    """Start this step's contacts with those between still bodies, and hash the last step's other contacts."""
    cache, narrow_phase, last = state.contact_cache, state.narrow_phase, state.last_contacts
    contacts, rebuilt = narrow_phase.contacts, state.narrow_phase.steps_since_partition == 0
    if state.narrow_phase.steps_since_partition < 2:
        resize(contacts, 1)
        for contact in last:
            if contact.shape_a and not is_awake(state, contact):
                copy(contacts[push(contacts)], contact)
        narrow_phase.first_awake = len(contacts)
    resize(contacts, narrow_phase.first_awake)
    clear(contacts[0])

    size = 64
    while size < 2 * (len(last) - narrow_phase.first_awake):
        size *= 2
    resize(cache.heads, size)
    resize(cache.chain, len(last))
    resize(cache.unmatched, len(last))
    heads, unmatched, any_direct = cache.heads, cache.unmatched, False
    for slot in range(size):
        heads[slot] = 0
    for index in range(len(unmatched)):
        unmatched[index] = False
    for index in range(1 if rebuilt else narrow_phase.first_awake, len(last)):
        contact = last[index]
        prefetch(last, index + CONTACTS_AHEAD, 2)
        if contact.shape_a and (not rebuilt or is_awake(state, contact)):
            slot = slot_of(state, contact.shape_a, contact.shape_b)
            cache.chain[index], heads[slot] = heads[slot], index
            unmatched[index] = contact.touching
            any_direct |= contact.role == SOLVED_DIRECTLY
    cache.had_direct_contacts = any_direct


@inline
def find_cached(state: State, a: int, b: int, sensing: bool, part: int) -> int:
    """Return the index of the contact that two shapes had in the last step, or 0. `part` is its `fabric_part`."""
    index = state.contact_cache.heads[slot_of(state, a, b)]
    while index:
        last = state.last_contacts[index]
        if last.shape_a == a and last.shape_b == b and (last.role == SENSOR) == sensing and last.fabric_part == part:
            break
        index = state.contact_cache.chain[index]
    return index


@inline
def find_cached_near(state: State, pair: Pair, guess: int) -> tuple[int, int]:
    """Look up a pair's last contact, trying the index `guess` first. Return a better guess, and the index or 0.

    Pairs mostly come in the same order as in the last step, so the guess usually saves the hash lookup.
    """
    if state.narrow_phase.steps_since_partition and state.narrow_phase.first_awake <= guess < len(state.last_contacts):
        last = state.last_contacts[guess]
        if last.shape_a == pair.a and last.shape_b == pair.b and last.role != SENSOR and last.fabric_part == 0:
            return guess, guess
    index = find_cached(state, pair.a, pair.b, False, 0)
    return index or guess, index


@inline
def claim_cached(state: State, contact: Contact, index: int) -> Contact:
    """Mark a cached contact as matched, copy its `touching` to `contact`, and return it. Index 0 is a blank."""
    if index:
        state.contact_cache.unmatched[index] = False
    contact.touching = state.last_contacts[index].touching
    return state.last_contacts[index]


@inline
def match_cached(state: State, contact: Contact) -> Contact:
    """Find and claim the last step's version of a contact. Return that version, or a blank contact."""
    index = find_cached(state, contact.shape_a, contact.shape_b, contact.role == SENSOR, contact.fabric_part)
    return claim_cached(state, contact, index)


@inline
def inherit_forces(contact: Contact, last: Contact) -> None:
    """Copy the last step's forces to a contact. Two points are matched by their order along the tangent."""
    contact.friction_force = last.friction_force
    if contact.point_count == 1:
        contact.force = last.force + last.second_force
        contact.rolling_torque = last.rolling_torque if contact.rolling_resistance > 0.0 else 0.0
    elif contact.span * last.span < 0.0:
        contact.force, contact.second_force = last.second_force, last.force
    else:
        contact.force, contact.second_force = last.force, last.second_force


@inline
def limit_forces(state: State, contact: Contact, max_speed: float) -> None:
    """Scale down a contact's forces, so that its warm start changes the relative speed by at most `max_speed`.

    A direct solve takes back any warm start that is too large, but an iterated contact leaves some of it as speed.
    """
    inverse_mass = state.motion.inverse_masses[contact.a].linear + state.motion.inverse_masses[contact.b].linear
    change = (contact.force + contact.second_force + abs(contact.friction_force)) * state.h * inverse_mass
    if change > max_speed:
        fraction = max_speed / change
        contact.force *= fraction
        contact.second_force *= fraction
        contact.friction_force *= fraction
        contact.rolling_torque *= fraction
