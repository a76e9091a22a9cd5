"""The entry point of the `sandbox` command, and of `python -m sandbox`."""

import signal
import sys


def main() -> int:
    """Run the command line, and return its exit code.

    Before and after the command there is nothing to clean up, so Ctrl+C ends the process at once, with no traceback.
    """
    handler = signal.signal(signal.SIGINT, signal.SIG_DFL)
    from sandbox import cli

    try:
        signal.signal(signal.SIGINT, handler)
        return cli.main()
    except KeyboardInterrupt:
        return 130
    finally:
        signal.signal(signal.SIGINT, signal.SIG_DFL)


if __name__ == "__main__":
    sys.exit(main())
