"""The face of a 3D world. Its handles are those of 2D, with other options; see `core.space` for where z is kept."""
