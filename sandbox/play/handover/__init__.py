"""Taking a world out of the sandbox: as plain data for a game engine, or as a scene of its own."""
