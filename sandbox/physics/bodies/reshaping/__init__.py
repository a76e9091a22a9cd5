"""Changing the shapes of a body that is in a world: assigning, resizing, carving and breaking them."""
