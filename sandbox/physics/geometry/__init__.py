"""Shapes and their mass. Nothing here knows of a world."""
