"""The iterative solver for the links of cloth."""
