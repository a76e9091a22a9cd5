"""The kernels that only a 3D world needs. The module `hooks` lists those that the shared code calls.

A *solid* is a 3D shape. A *ball* is a dynamic body of one centred sphere. The contacts of balls with each other and
with simple scenery have one point, and a faster solver of their own. Every other contact has a manifold.
"""

from sandbox.jit import configure

configure(__name__, "3d")
