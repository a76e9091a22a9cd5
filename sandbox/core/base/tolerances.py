"""The tolerances of collision detection that several stages share. Every other tuned number lies beside its user."""

SPECULATIVE_MARGIN = 0.01
"""m. Each shape reaches this far ahead, so a contact exists a step before it is needed."""
MAX_MARGIN_TURN = 0.15
"""rad a step. Up to this, a shape's margin covers its spin. A faster one is turned as it is swept."""
SWEEP_TOLERANCE = 0.001
"""m. A sweep has arrived once the gap is this small."""
SWEEP_ROUNDS = 12
SPIN_ROUNDS = 24
"""Rounds of a sweep that turns, and as many again for each half turn in the step."""
MAX_SPIN_ROUNDS = 2000
GHOST_TOLERANCE = 0.005
"""m. Neighbouring shapes that are out of line by less than this count as one smooth surface."""
HIDDEN = 1e-6
"""The share of the probe that a neighbour must reach into, so that round-off cannot hide a true contact."""
