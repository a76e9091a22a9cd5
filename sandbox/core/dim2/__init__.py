"""Everything that only a 2D world needs. `stages.py` lists its part in each stage of the step."""
