"""Continuous collision, which keeps fast bodies from passing through others."""
