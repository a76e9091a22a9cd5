"""Collision detection in 2D: the geometry of pairs of shapes, and the contacts that are made from it.

Start with `narrow_phase`, which turns the pairs of the broad phase into contacts. `manifold` collides two shapes where
they are, and `sweeps` follows them through the step. The other modules each handle one special case.
"""
