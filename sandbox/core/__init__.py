"""Compiled physics. `step.py` is the place to start reading."""
