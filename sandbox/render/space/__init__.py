"""Drawing a 3D world: in perspective, with a depth buffer and shadows."""
