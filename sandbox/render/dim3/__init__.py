"""The code that draws a 3D world in perspective, with a depth buffer and a shadow map. Start with `drawing`."""

from sandbox.jit import configure

configure(__name__, "3d", vectorize_loops=False)
