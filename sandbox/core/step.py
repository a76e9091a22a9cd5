"""One fixed step.

Until `commit`, every stage writes only to working space. So a step that runs out of room is simply
started again, and one that goes wrong leaves the world as it was.
"""

from sandbox.core.collide.bounds import place_shapes
from sandbox.core.collide.contacts import update_contacts
from sandbox.core.collide.grid import build_grid, find_pairs
from sandbox.core.collide.guard import guard_cores
from sandbox.core.collide.impacts import resolve_impacts
from sandbox.core.motion import commit_bodies, first_diverged, start_bodies
from sandbox.core.solve.grabs import prepare_grabs
from sandbox.core.solve.joints.plan import plan_joints
from sandbox.core.solve.substeps import commit_forces, prepare_constraints, solve
from sandbox.core.state import State


def step(state: State) -> int:
    """Advance by one step. Returns 0, or the body that would have gone non-finite, with nothing changed."""
    culprit: int = state.retry(simulate, state)
    if not culprit:
        commit(state)
    return culprit


def simulate(state: State) -> int:
    survey(state)
    find_pairs(state)
    update_contacts(state)
    resolve_impacts(state)
    prepare_constraints(state)
    solve(state)
    guard_cores(state)
    return first_diverged(state)


def survey(state: State) -> None:
    """Work out where everything is and where it is heading."""
    start_bodies(state)
    plan_joints(state)
    prepare_grabs(state)
    place_shapes(state)
    build_grid(state)


def commit(state: State) -> None:
    commit_forces(state)
    commit_bodies(state)
    state.last_contacts.swap(state.contacts)
