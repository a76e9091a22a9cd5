"""Swarms: particle systems of up to millions of points, which forces move outside the constraint solver."""

from sandbox.jit import configure

configure(__name__, "swarm")
