"""A script that starts the sandbox, as the `sandbox` command does."""

from sandbox.__main__ import main

if __name__ == "__main__":
    raise SystemExit(main())
