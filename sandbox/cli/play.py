"""Open one scene in the window."""

import argparse
from typing import Any

from sandbox.cli.common import USAGE_ERROR, CommandError, add_scene, chosen_scene


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scene(parser)
    parser.add_argument("--game", action="store_true", help="show only the game; F3 brings the panels back")


def execute(options: argparse.Namespace) -> None:
    show(options.folders, chosen_scene(options), dict(options.set), options.seed, game=options.game)


def show(*arguments: Any, **options: Any) -> None:
    """Run the app until the user quits. The arguments are passed to `App`."""
    # The imports are late, so that the other commands do not load pygame.
    from sandbox.app.devices.display import DisplayError
    from sandbox.app.screens.main import App

    try:
        App(*arguments, **options).run()
    except DisplayError as error:
        raise CommandError(error, USAGE_ERROR) from None
