"""Finding what touches what, and when."""
