"""The mouse tools, and the names and readings of what they point at."""
