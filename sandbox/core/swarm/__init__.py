"""Swarms: points by the million, moved by forces alone, outside the constraint solver."""

from sandbox.jit import configure

configure(__name__, "swarm")
