"""The Python face of the engine: the world, its handles, and the checks on what users pass in."""
