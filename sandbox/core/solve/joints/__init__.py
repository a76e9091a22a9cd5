"""Joints: each kind writes rows, and one solver, which knows no kind, solves them. `kinds.py` lists the kinds."""
