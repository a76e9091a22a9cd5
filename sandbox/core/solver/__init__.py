"""The parts that all constraint solvers share: graph colouring, batches, soft constraints and springs."""
