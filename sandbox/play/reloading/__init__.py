"""Noticing edits to a scene's code and data files, and working out which edits need no restart."""
