"""Reading a world without changing it: rays, overlaps, contacts and energy."""
