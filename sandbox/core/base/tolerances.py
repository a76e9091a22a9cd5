"""The tolerances of collision detection that several stages share. Every other tuned number lies beside its user."""

SPECULATIVE_MARGIN = 0.01
"""The distance beyond its surface at which a shape makes contacts, in metres.

A contact then exists a step before it is needed, and can stop the shapes just as they meet.
"""
MAX_MARGIN_ROTATION = 0.15
"""The maximum rotation in one step that a shape's margin covers, in radians.

A shape that rotates faster is rotated as it is swept.
"""
SWEEP_TOLERANCE = 0.001
"""The separation at which a sweep counts two shapes as touching, in metres."""
SWEEP_ROUNDS = 12
"""The maximum number of iterations of conservative advancement in a straight sweep."""
SPIN_ROUNDS = 24
"""The number of iterations that a rotating sweep is allowed.

It gets as many again for each half turn that the shapes make in the step, or in 3D for each radian.
"""
MAX_SPIN_ROUNDS = 2000
"""The maximum number of iterations of a rotating sweep, however fast the shapes rotate."""
GHOST_TOLERANCE = 0.005
"""The misalignment below which neighbouring shapes count as one smooth surface, in metres."""
GHOST_PROBE_FRACTION = 1e-6
"""The fraction of a probe's radius by which a neighbouring shape must overlap the probe to hide a contact.

The probe is a small disc or ball that rests on the contact point, to detect a ghost collision. This threshold keeps
round-off from hiding a true contact.
"""
