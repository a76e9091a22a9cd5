"""Opens the sandbox; the same program as the `sandbox` command."""

from sandbox.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
