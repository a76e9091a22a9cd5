"""A limit on collision work. It fails a step that would take minutes, as when a pile is flung through itself."""

from sandbox.core.state.state import State
from sandbox.jit import inline

BASE_EFFORT, EFFORT_PER_SHAPE = 3_000_000, 500
"""The number of pair tests that a step may make: a fixed part, and a part per shape. A million take about 0.1 s."""


class EffortLimitError(Exception):
    """The error that continuous collision raises when it needs more pair tests than one step is allowed."""


@inline
def spend_effort(state: State) -> None:
    """Count one pair test, and raise `EffortLimitError` if the step has made too many.

    The work is counted rather than timed, so that a replay fails at the same step.
    """
    state.continuous.effort += 1
    if state.continuous.effort > BASE_EFFORT + EFFORT_PER_SHAPE * len(state.shapes):
        raise EffortLimitError
