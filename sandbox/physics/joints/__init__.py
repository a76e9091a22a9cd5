"""Joints: their options, what their handles share, and the kinds."""
