"""The substep loop in 2D, and the solvers that only 2D has."""
