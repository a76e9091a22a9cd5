"""The substep loop in 2D, and the constraint solvers that only 2D has. Read `substeps` first, then `contacts`."""
