"""The contacts of each body in the last step, as linked lists that are built on first use.

The contacts between still bodies have lists of their own, which last until those contacts change. So finding the
contacts of a body costs no more in a large world that is asleep than in a small one.

A list's entries are *ends*: twice the index of a contact, plus 1 if the body is that contact's `b`. End 0 stops a list.
"""

from sandbox.core.state.state import State
from sandbox.jit import Int32, Rows, kernel, push, resize


@kernel
def link_contacts(state: State, heads: Rows[Int32], first: int, end: int) -> None:
    """Put a range of `state.last_contacts` into the lists that start at `heads`."""
    following = state.contact_lists.following
    resize(following, 2 * len(state.last_contacts))
    resize(heads, len(state.bodies))
    for body in range(len(heads)):
        heads[body] = 0
    for index in range(first, end):
        contact = state.last_contacts[index]
        following[2 * index], heads[contact.a] = heads[contact.a], 2 * index
        following[2 * index + 1], heads[contact.b] = heads[contact.b], 2 * index + 1


@kernel
def list_contacts_of(state: State, body: int) -> None:
    """Append the index of each contact that a body had in the last step to `state.contact_lists.found`."""
    lists = state.contact_lists
    if not lists.still_are_current:
        lists.first_awake = state.narrow_phase.first_awake if state.narrow_phase.steps_since_partition else 1
        link_contacts(state, lists.still_heads, 1, lists.first_awake)
        lists.still_are_current, lists.awake_are_current = True, False
    if not lists.awake_are_current:
        link_contacts(state, lists.awake_heads, lists.first_awake, len(state.last_contacts))
        lists.awake_are_current = True
    for heads in (lists.still_heads, lists.awake_heads):
        end = heads[body] if body < len(heads) else 0
        while end:
            if state.last_contacts[end // 2].shape_a:  # A contact is blank once one of its bodies has been removed.
                lists.found[push(lists.found)] = end // 2
            end = lists.following[end]
