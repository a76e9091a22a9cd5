"""Write a starter scene, with comments."""

import argparse
from pathlib import Path

from sandbox.cli.common import USAGE_ERROR, CommandError
from sandbox.cli.headless import warn, writing
from sandbox.play.loading.catalog import NAME_RULE, class_name_of, is_scene_name, scene_files
from sandbox.play.resources import ASSETS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="it goes into ./scenes, or the last --scenes DIR; or give a path")
    help_text = "a map from Tiled or LDtk, an SVG drawing or a level file, for the scene to play"
    parser.add_argument("--level", metavar="FILE", type=Path, help=help_text)


def execute(options: argparse.Namespace) -> None:
    """Write the starter scene under the given name, and print the command that opens it."""
    given = Path(options.name).expanduser()
    name = given.name.removesuffix(".py")
    if not is_scene_name(name):
        raise CommandError(f"{NAME_RULE}; got {options.name!r}", USAGE_ERROR)
    is_path = "/" in options.name or len(given.parts) > 1
    file = (given.parent if is_path else (Path("scenes"), *options.folders)[-1]) / f"{name}.py"
    hidden = scene_files(options.folders).get(name)
    if file.exists() or file.is_symlink():
        raise CommandError(f"{file} exists already, and is left as it is; choose another name", USAGE_ERROR)
    class_name = class_name_of(name, ("Box", "Canvas", "Circle", "Path", "Scene"))
    if options.level:
        from sandbox.cli.level_starter import level_starter  # It loads the importers.

        source = level_starter(options.level.expanduser(), file.parent, class_name)
    else:
        source = (ASSETS / "starter.txt").read_text(encoding="utf-8").replace("Starter", class_name)
    with writing(file):
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("x", encoding="utf-8") as stream:
            stream.write(source)
    if hidden and hidden != file.resolve() and not is_path:
        warn(f"it takes the place of {hidden} in the menu")
    target = str(file) if is_path or options.folders else name
    print(f"Wrote {file}. Open it with:\n  sandbox play {target if ' ' not in target else repr(target)}")
