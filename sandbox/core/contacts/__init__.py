"""The parts of contact handling that 2D and 3D share: the contact cache, depth, timing and events."""
