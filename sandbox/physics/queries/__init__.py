"""Queries, which read a world without changing it: ray casts, shape casts, overlaps, contacts and energy."""
