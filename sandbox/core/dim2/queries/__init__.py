"""Ray casts, shape casts, overlap tests and picking in 2D. They run between steps."""
