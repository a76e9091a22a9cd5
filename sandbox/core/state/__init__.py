"""The memory of a world. This package declares data, and has no algorithm."""
