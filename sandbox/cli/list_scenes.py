"""List the scenes, one on each line."""

import argparse
import contextlib
import sys

from sandbox.play.loading.catalog import list_scene, scene_files


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add nothing, because this command has no arguments of its own."""


def execute(options: argparse.Namespace) -> None:
    files = scene_files(options.folders)
    width = max(map(len, files))
    for name, file in files.items():
        with contextlib.redirect_stdout(sys.stderr):
            listing = list_scene(file)
        summary = f"broken: {' '.join(str(listing.error).split())}" if listing.error else listing.summary
        print(f"{name:{width}}  {summary}".rstrip())
