"""The command line. Each command is a module with the functions `add_arguments` and `execute`.

The docstring of a command's module is also that command's description in `--help`.
"""

import argparse
import contextlib
import io
import sys
from collections.abc import Sequence

from sandbox.cli import export, fit, list_scenes, new, play, replay, run, sweep
from sandbox.cli.common import CommandError, add_folders

COMMANDS = {
    "play": play,
    "run": run,
    "list": list_scenes,
    "new": new,
    "replay": replay,
    "sweep": sweep,
    "fit": fit,
    "export": export,
}


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return the exit code: 0 for success, 1 if the scene fails, and 2 for a usage error."""
    parser = argparse.ArgumentParser(prog="sandbox", description="A physics sandbox. With no command, opens the menu.")
    add_folders(parser, "folders")
    parser.set_defaults(execute=lambda options: play.show(options.folders), more_folders=[])
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, module in COMMANDS.items():
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(command)
        add_folders(command, "more_folders")
        command.set_defaults(execute=module.execute)
    # On Windows, a pipe's encoding may lack characters that are in a scene's name.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    options = parser.parse_args(arguments)
    options.folders += options.more_folders
    try:
        options.execute(options)
    except CommandError as error:
        if str(error):
            print(f"sandbox: {error}", file=sys.stderr)
        return error.exit_code
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # The reader has closed the pipe, as in `sandbox list | head -1`.
        with contextlib.suppress(BrokenPipeError):
            sys.stdout.close()
    return 0
