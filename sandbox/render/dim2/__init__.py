"""The kernels that draw a 2D world: bodies, joints, cloth, sprites, liquids, swarms and water."""

from sandbox.jit import configure

configure(__name__, "2d")
