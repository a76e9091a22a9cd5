"""Ctrl+C ends the `sandbox` command quietly, whenever it comes."""

import signal
import subprocess
import sys

import pytest

PROGRAM = """
import atexit, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
interrupt = lambda: signal.raise_signal(signal.SIGINT)
{moment}
from sandbox.__main__ import main
sys.exit(main())
"""
MOMENTS = {
    "imports": "sys.addaudithook(lambda event, given: event == 'import' and given[0] == 'numpy' and interrupt())",
    "scene": "sys.addaudithook(lambda event, given: event == 'update' and interrupt())",
    "exit": "atexit.register(interrupt)",
}


@pytest.mark.parametrize("moment", MOMENTS)
def test_ctrl_c_prints_no_traceback(moment, write_scene):
    write_scene(("    def update(self):\n", "    def update(self):\n        __import__('sys').audit('update')\n"))
    command = [sys.executable, "-c", PROGRAM.format(moment=MOMENTS[moment]), "run", "drop", "--steps", "2"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert done.returncode == (130 if moment == "scene" else -signal.SIGINT)
    assert done.stderr == ""
