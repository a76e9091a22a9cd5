"""The classes from which a scene is written, and the code that finds and loads scene files."""
