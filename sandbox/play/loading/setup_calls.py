"""Recording which of a scene's functions set the scene up, so that an edit to one of them can restart it."""

import contextlib
import sys
import types
from collections.abc import Iterator

from sandbox.play.scene.user_code import is_scene_code


class SetupCalls:
    """The functions of one program that have run while one of its files was loaded, or in `build` or `tune`."""

    def __init__(self, is_recorded: bool) -> None:
        self.is_complete = is_recorded
        """Whether every such call is known. Recording slows the calls down, and cannot run beside a profiler."""
        self.codes: set[types.CodeType] = set()

    @contextlib.contextmanager
    def recording(self) -> Iterator[None]:
        """Record the scene's functions that a `with` block calls."""
        profiler = sys.getprofile()
        self.is_complete &= profiler in (None, self._on_event)
        if self.is_complete:
            sys.setprofile(self._on_event)
        try:
            yield
        finally:
            if sys.getprofile() == self._on_event:
                sys.setprofile(profiler)

    def _on_event(self, frame: types.FrameType, event: str, argument: object) -> None:
        if event == "call" and is_scene_code(frame):
            self.codes.add(frame.f_code)
