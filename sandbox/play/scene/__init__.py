"""Defining a scene, and finding and loading its file."""
