"""The entry point for `python -m sandbox`, which does the same as the `sandbox` command."""

from sandbox.cli import main

raise SystemExit(main())
