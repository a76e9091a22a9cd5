"""A watchdog that interrupts an endless loop in a scene, which would otherwise freeze the window."""

import ctypes
import sys
import threading
import time
import traceback

from sandbox.play.scene.user_code import is_scene_code

PATIENCE = 10.0
"""The time that one frame may last before the scene's code is interrupted, in seconds."""


class StuckError(Exception):
    """The error raised inside a scene's code that has run for too long."""

    def __str__(self) -> str:
        return f"still running here after {PATIENCE:g} seconds; is this an endless loop?"


class Watchdog:
    """A background thread that raises `StuckError` in the thread that created the watchdog.

    It does so when `feed` has not been called for `PATIENCE` seconds, and a scene's code is on that thread's stack.
    """

    def __init__(self) -> None:
        self._fed = time.monotonic()
        self._owner = threading.get_ident()
        self._stopped = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def feed(self) -> None:
        """Restart the countdown."""
        self._fed = time.monotonic()

    def stop(self) -> None:
        self._stopped.set()

    def _watch(self) -> None:
        while not self._stopped.wait(PATIENCE / 20):
            if time.monotonic() - self._fed > PATIENCE and self._in_scene():
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(self._owner), ctypes.py_object(StuckError))
                self.feed()

    def _in_scene(self) -> bool:
        frame = sys._current_frames().get(self._owner)
        return any(is_scene_code(caller) for caller, _ in traceback.walk_stack(frame)) if frame else False
