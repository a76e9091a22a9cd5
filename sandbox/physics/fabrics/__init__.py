"""Ropes, cloth and soft bodies, together called fabrics. Each is made of particles and the joints between them."""
