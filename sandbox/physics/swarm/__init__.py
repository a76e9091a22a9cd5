"""Swarms: the handle, its integrators, and its part in a step."""
