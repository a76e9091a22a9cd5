"""The substep loop in 3D, and the solvers that only 3D has."""
