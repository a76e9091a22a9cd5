"""The narrow phase in 3D, which makes contacts for spheres and fabrics."""
