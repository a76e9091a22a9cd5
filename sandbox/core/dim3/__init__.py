"""The kernels that only a 3D world needs. The module `hooks` lists those that the shared code calls.

Every dynamic body is a sphere. Cuboids, capsules and planes are always static or kinematic. A "solid" is a shape of
any of these four forms.
"""

from sandbox.jit import configure

configure(__name__, "3d")
