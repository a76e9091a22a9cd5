"""Sparing the processor while the window would only show the same picture again."""

from sandbox.physics.views import table_of
from sandbox.play.runner.internals import time_control_of
from sandbox.play.runner.runner import Runner

IDLE_AFTER_SECONDS = 1.0
"""Without a change for this long, it rests."""
IDLE_DRAW_SECONDS = 1.0
"""It then draws this seldom, for what is not watched here: the timeline, plots and files."""
IDLE_TICK = 0.05
"""And it looks for events, and takes the steps that are due, this seldom."""


class IdleThrottle:
    def __init__(self) -> None:
        self.undrawn = 0.0
        """Seconds of the frames that were skipped just before this one."""
        self._appearance: object = None
        self._unchanged = self._skipped = 0.0

    @property
    def is_idle(self) -> bool:
        return self._unchanged > IDLE_AFTER_SECONDS

    def skips(self, seconds: float, appearance: object) -> bool:
        """Whether to leave a frame undrawn. None is an appearance that is always new."""
        is_same = appearance is not None and appearance == self._appearance
        self._appearance, self._unchanged = appearance, self._unchanged + seconds if is_same else 0.0
        if self.is_idle and self._skipped < IDLE_DRAW_SECONDS:
            self._skipped += seconds
            return True
        self.undrawn, self._skipped = self._skipped, 0.0
        return False


def appearance_of(runner: Runner, size: tuple[float, float], is_paused: bool) -> object:
    """Something that changes when the picture of a scene does, or None while that is sure to."""
    prints = time_control_of(runner).timeline.log.fingerprints
    if is_paused or time_control_of(runner).is_halted:
        return id(time_control_of(runner).run), runner.steps, runner.error
    if runner.steps < runner.end or len(prints) < 2 or prints[-1] != prints[-2]:
        return None
    bodies, shapes, sprites = (table_of(runner.world, name) for name in ("bodies", "shapes", "sprites"))
    if bodies["surface_speed"].any() or shapes["surface_speed"].any():
        return None
    commands = [command._replace(points=command.points.tolist()) for command in time_control_of(runner).draw(size)]
    return prints[-1], commands, bodies["color"].tobytes(), sprites.tobytes()
