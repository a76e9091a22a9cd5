"""The values of a scene's tunables, and the file in which they are saved."""
