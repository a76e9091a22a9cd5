"""Bodies in free motion: waking, integration, force fields and sleep."""
