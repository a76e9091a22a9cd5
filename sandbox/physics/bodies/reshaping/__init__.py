"""Changing the shapes of a body that is in a world: assigning them, resizing them and carving them."""
