"""Ropes, cloth and soft bodies, which are made of particles and the joints between them."""
