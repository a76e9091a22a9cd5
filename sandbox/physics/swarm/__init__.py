"""Swarms, which are particle systems: the public classes, the storage of points, the integrators and the step."""
