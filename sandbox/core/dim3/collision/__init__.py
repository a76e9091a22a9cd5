"""Collision detection in 3D: the geometry of solids, the contacts of spheres and fabrics, and continuous collision."""
