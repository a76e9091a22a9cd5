"""The stages of the step that differ between 2D and 3D. `dim2.stages` and `dim3.stages` implement them."""

from sandbox.core.state.state import State
from sandbox.jit import hook


@hook
def begin_step(state: State) -> None:
    """Reset what an earlier try at this step has changed in the dimension's own working space."""


@hook
def load_motion(state: State) -> None:
    """Load the moving bodies into `state.motion`, with the velocity that gravity, forces and fields will add."""


@hook
def finish_sweeps(state: State) -> None:
    """Complete the paths along which the bodies are expected to move, with a margin for the pull of the mouse."""


@hook
def collide(state: State) -> bool:
    """Make the contacts of the pairs, and resolve hard impacts. Return False if collision must run again."""
    raise NotImplementedError


@hook
def prepare_constraints(state: State) -> None:
    """Lay out the contacts and joints for their solvers, each with the impulses of the last step."""


@hook
def solve(state: State) -> None:
    """Run the substeps, which integrate the bodies and apply the impulses of all constraints."""


@hook
def check_paths(state: State) -> None:
    """Check the paths that the bodies really took: stop each at any wall that it crossed. 2D also tests sensors."""


@hook
def commit_constraints(state: State) -> None:
    """Keep the last substep's forces for the next warm start, and each joint's mean force for the user to read."""


@hook
def commit_liquids(state: State) -> None:
    """Write the particles of the liquids to their table, and let the liquids sleep if they are calm. 3D has none."""
