"""Utilities that know nothing of physics."""
