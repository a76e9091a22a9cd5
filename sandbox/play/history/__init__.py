"""A run and its history: the log of its input, the keyframes for rewinding, What if, and recordings."""
