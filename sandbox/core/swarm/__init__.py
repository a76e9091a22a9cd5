"""Swarms: points by the million, moved by forces alone, outside the constraint solver."""
