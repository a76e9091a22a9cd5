"""Giving up on a step that would take minutes, as when a whole pile is flung across itself within it."""

from sandbox.core.state.state import State
from sandbox.jit import inline

FREE_EFFORT, EFFORT_PER_SHAPE = 3_000_000, 500
"""Looks at pairs that a step may take to follow fast shapes. A million take about a tenth of a second."""


class OverworkedError(Exception):
    """Following the fast shapes of a step takes more than it is allowed."""


@inline
def spend_effort(state: State) -> None:
    """For one look at a pair of shapes. It is counted and not timed, so that a replay gives up at the same step."""
    state.continuous.effort += 1
    if state.continuous.effort > FREE_EFFORT + EFFORT_PER_SHAPE * len(state.shapes):
        raise OverworkedError
