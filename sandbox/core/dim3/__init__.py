"""Everything that only a 3D world needs. `hooks.py` lists what it supplies to the shared code.

Every dynamic body is a sphere. Other solids are static or kinematic.
"""

from sandbox.jit import configure

configure(__name__, "3d")
