"""What all solvers share: graph colouring, batches, and soft constraints."""
