"""Timing the phases of a step."""

from sandbox.jit import Struct, inline
from sandbox.jit.clock import nanoseconds

PHASES = ("broad phase", "narrow phase", "prepare", "solve", "finish", "swarms")


class Stopwatch(Struct):
    """The wall-clock time that each phase of the last step took, in nanoseconds."""

    lap_start: int  # The reading of the clock when the present lap began.
    broad_phase: int
    narrow_phase: int
    prepare: int
    solve: int
    finish: int
    swarms: int

    @property
    def seconds(self) -> dict[str, float]:
        """The time of each phase by its name, in seconds."""
        return {phase: 1e-9 * getattr(self, phase.replace(" ", "_")) for phase in PHASES}


@inline
def start(watch: Stopwatch) -> None:
    """Reset the time of every phase to zero, and begin the first lap."""
    watch.broad_phase = watch.narrow_phase = watch.prepare = watch.solve = watch.finish = watch.swarms = 0
    watch.lap_start = nanoseconds()


@inline
def lap(watch: Stopwatch) -> int:
    """Begin a new lap, and return the length of the last one."""
    before, watch.lap_start = watch.lap_start, nanoseconds()
    return watch.lap_start - before
