"""Write a starter scene, with comments."""

import argparse
from pathlib import Path

from sandbox.cli.common import USAGE_ERROR, CommandError
from sandbox.cli.headless import warn, writing
from sandbox.play.scene.catalog import NAME_RULE, class_name_of, is_scene_name, scene_files
from sandbox.play.scene.resources import ASSETS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="it goes into ./scenes, or the last --scenes DIR; or give a path")


def execute(options: argparse.Namespace) -> None:
    """Write the starter scene under the given name, and print the command that opens it."""
    given = Path(options.name).expanduser()
    name = given.name.removesuffix(".py")
    if not is_scene_name(name):
        raise CommandError(f"{NAME_RULE}; got {options.name!r}", USAGE_ERROR)
    is_path = "/" in options.name or len(given.parts) > 1
    file = (given.parent if is_path else (Path("scenes"), *options.folders)[-1]) / f"{name}.py"
    source = (ASSETS / "starter.txt").read_text(encoding="utf-8")
    hidden = scene_files(options.folders).get(name)
    if file.exists() or file.is_symlink():
        raise CommandError(f"{file} exists already, and is left as it is; choose another name", USAGE_ERROR)
    with writing(file):
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("x", encoding="utf-8") as stream:
            stream.write(source.replace("Starter", class_name_of(name, ("Box", "Canvas", "Circle", "Scene"))))
    if hidden and hidden != file.resolve() and not is_path:
        warn(f"it takes the place of {hidden} in the menu")
    target = str(file) if is_path or options.folders else name
    print(f"Wrote {file}. Open it with:\n  sandbox play {target if ' ' not in target else repr(target)}")
