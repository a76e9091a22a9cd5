"""The broad phase, which lists the pairs of shapes that may touch."""
