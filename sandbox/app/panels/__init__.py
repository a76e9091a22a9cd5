"""The parts of the play screen that surround the viewport."""
