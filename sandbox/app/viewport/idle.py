"""The skipping of frames while the picture does not change, which saves processor time."""

from sandbox.physics.views import table_of
from sandbox.play.runner.internals import time_control_of
from sandbox.play.runner.runner import Runner

IDLE_AFTER_SECONDS = 1.0
"""The time without a change after which the app becomes idle, in seconds."""
IDLE_DRAW_SECONDS = 1.0
"""The time between redraws while idle, in seconds. Redraws show undetected changes to the timeline, plots and files."""
IDLE_TICK = 0.05
"""The time between frames while idle, in seconds. Each frame still checks for events and takes the due steps."""


class IdleThrottle:
    """A throttle that skips most frames once the picture has stopped changing."""

    def __init__(self) -> None:
        self.undrawn = 0.0
        """The total duration of the frames that were skipped just before this frame, in seconds."""
        self._appearance: object = None
        self._unchanged = self._skipped = 0.0

    @property
    def is_idle(self) -> bool:
        return self._unchanged > IDLE_AFTER_SECONDS

    def skips(self, seconds: float, appearance: object) -> bool:
        """Return whether to skip drawing a frame that comes `seconds` after the previous frame.

        `appearance` is any value that changes when the picture does. None always counts as a change.
        """
        is_same = appearance is not None and appearance == self._appearance
        self._appearance, self._unchanged = appearance, self._unchanged + seconds if is_same else 0.0
        if self.is_idle and self._skipped < IDLE_DRAW_SECONDS:
            self._skipped += seconds
            return True
        self.undrawn, self._skipped = self._skipped, 0.0
        return False


def appearance_of(runner: Runner, size: tuple[float, float], is_paused: bool) -> object:
    """Return a value that changes whenever the scene's picture does, or None if the picture is known to be changing."""
    control = time_control_of(runner)
    fingerprints = control.timeline.log.fingerprints
    if is_paused or control.is_halted:
        return id(control.run), runner.steps, runner.error
    if runner.steps < runner.end or len(fingerprints) < 2 or fingerprints[-1] != fingerprints[-2]:
        return None
    bodies, shapes, sprites = (table_of(runner.world, name) for name in ("bodies", "shapes", "sprites"))
    if bodies["surface_speed"].any() or shapes["surface_speed"].any():
        return None
    commands = [command._replace(points=command.points.tolist()) for command in control.draw(size)]
    return fingerprints[-1], commands, bodies["color"].tobytes(), sprites.tobytes()
