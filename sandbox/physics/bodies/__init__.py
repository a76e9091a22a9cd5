"""Bodies: their handles and options, and how their rows are added, removed and broken into pieces."""
