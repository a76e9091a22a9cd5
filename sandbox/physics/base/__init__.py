"""What every handle needs: argument checks, errors, limits, vectors, and the means to edit a world's tables."""
