"""Turning real time into a whole number of fixed steps (Fiedler, "Fix Your Timestep!", 2004)."""

MAX_STEPS = 5
"""A frame that is owed more than this drops the rest. Catching up would only make the next frame later."""
MAX_SECONDS = MAX_STEPS / 60
"""With a step shorter than the default, the cap is this much simulated time instead."""


class Accumulator:
    """Holds the time that has passed but has not yet been simulated."""

    def __init__(self) -> None:
        self.backlog = 0.0

    def take(self, seconds: float, dt: float) -> int:
        """Add elapsed time, and return the number of steps that are now due."""
        due, rest = divmod(self.backlog + seconds + dt * 1e-9, dt)  # The nudge keeps 1/60 from being 0.999 steps.
        self.backlog = max(rest - dt * 1e-9, 0.0)
        return int(min(due, max(MAX_STEPS, round(MAX_SECONDS / dt))))
