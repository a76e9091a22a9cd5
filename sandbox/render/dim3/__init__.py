"""Drawing a 3D world: in perspective, with a depth buffer and shadows."""

from sandbox.jit import configure

configure(__name__, "3d")
