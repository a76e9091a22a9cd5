"""The narrow phase in 2D, which makes contacts from pairs of shapes."""
