"""The count of the processor's cores, which sizes every pool of threads or processes."""

import os


def usable_cores() -> int:
    """Return the number of cores that this process may run on. In a container or a batch job, the machine has more."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
