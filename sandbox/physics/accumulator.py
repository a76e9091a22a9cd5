"""The accumulator, which turns real time into a whole number of fixed steps (Fiedler, "Fix Your Timestep!", 2004)."""

MAX_STEPS = 5
"""The maximum number of steps in a frame. Further steps are dropped, as catching up would delay the next frame too."""
MAX_SECONDS = MAX_STEPS / 60
"""The simulated time that a frame may cover, in seconds, if `dt` is so short that this is more than `MAX_STEPS`."""


class Accumulator:
    """The real time that has passed but has not yet been simulated."""

    def __init__(self) -> None:
        self.backlog = 0.0

    def take(self, seconds: float, dt: float) -> int:
        """Add elapsed time, and return the number of steps that are now due."""
        # The tiny addition keeps round-off from turning one whole step into 0.999 steps.
        due, rest = divmod(self.backlog + seconds + dt * 1e-9, dt)
        self.backlog = max(rest - dt * 1e-9, 0.0)
        return int(min(due, max(MAX_STEPS, round(MAX_SECONDS / dt))))
