"""The third dimension.

A body has three coordinates: x, y and its angle. In 3D the third is z instead, with the body's mass for its inertia.
So integration, the direct solver, islands and sleep run as they are. The grid, links, tethers, impacts, fields and
swarms are the 2D source, compiled again for vectors of three (`shared.py`). Only turning, shapes, friction and
the surfaces of fabrics are new.
"""

from sandbox.jit import configure

configure(__name__, "3d")
