"""Drawing a 2D world."""
