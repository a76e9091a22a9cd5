"""Everything that only a 2D world needs. `hooks.py` lists what it supplies to the shared code."""

from sandbox.jit import configure

configure(__name__, "2d")
