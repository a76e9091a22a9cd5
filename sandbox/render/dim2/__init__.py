"""Drawing a 2D world."""

from sandbox.jit import configure

configure(__name__, "2d")
