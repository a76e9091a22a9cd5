"""Liquids: their public classes, the adding and removing of their particles, and their part of a step."""
