"""Shapes, their convex pieces and their mass properties. Nothing in this folder depends on a world."""
