"""The substep loop in 3D, and the solvers of the contacts and joints that only 3D has."""
