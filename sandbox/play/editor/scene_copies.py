"""Making the files of a new scene: an empty one, or the user's own copy of another."""

import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from sandbox.document.schema import Body, Document, Shape
from sandbox.play import resources
from sandbox.play.editor.edits import path_from, with_sprite_files
from sandbox.play.files import replacing, write_text
from sandbox.play.loading.catalog import NAME_RULE, is_bundled, is_scene_name, scene_files
from sandbox.play.loading.level_file import level_path, level_text

BUNDLED_ART, OWN_ART = "../assets/sprites", "art"
"""The folder of a bundled scene's sprites, and that of their copies, as seen from the scene's own folder."""
FLOOR = Body(1, "floor", {"kind": "static"}, [0, -0.5], shapes=[Shape("box", {"width": 40, "height": 1})])
EMPTY_LEVEL = Document(options={"view": [[-10, -2], [10, 9]]}, bodies=[FLOOR])


def file_for(name: str, folders: Iterable[Path]) -> Path:
    """Return the path of a new scene. Raise ValueError if its name is not valid, or if a scene or a file has it.

    The scene goes into the last of the user's scene folders.
    """
    if not is_scene_name(name := re.sub(r"\s+", "_", name.strip())):
        raise ValueError(NAME_RULE[0].upper() + NAME_RULE[1:])
    file = (Path("scenes"), *folders)[-1].resolve() / f"{name}.py"
    is_listed = name.casefold() in map(str.casefold, scene_files(folders))
    if is_listed or any(path.exists() for path in (file, file.with_suffix(".toml"), level_path(file))):
        raise ValueError(f'There is a scene called "{name}" already')
    return file


def create_scene(file: Path) -> None:
    """Write a level that has only a floor."""
    write_text(level_path(file), level_text(EMPTY_LEVEL))


def copy_scene(source: Path, file: Path, document: Document) -> None:
    """Copy a scene's rules and numbers to a new name, and write a level beside them.

    A copy of a bundled scene gets its own copy of the sprites too.
    """
    own_art = is_bundled(source) and file.parent != source.parent
    rules = source.read_bytes() if source.is_file() else b""
    if own_art and (BUNDLED_ART.encode() in rules or any(body.sprite for body in document.bodies)):
        (file.parent / OWN_ART).mkdir(parents=True, exist_ok=True)
        for picture in (resources.ASSETS / "sprites").iterdir():
            if picture.is_file() and picture.suffix != ".py" and not (file.parent / OWN_ART / picture.name).exists():
                shutil.copyfile(picture, file.parent / OWN_ART / picture.name)
        rules = rules.replace(BUNDLED_ART.encode(), OWN_ART.encode())

    def moved(picture: str) -> str:
        if own_art and picture.startswith(BUNDLED_ART):
            return picture.replace(BUNDLED_ART, OWN_ART, 1)
        return path_from(file.parent, (source.parent / picture).resolve())

    write_text(level_path(file), level_text(with_sprite_files(document, moved)))
    numbers = source.with_suffix(".toml").read_bytes() if source.with_suffix(".toml").is_file() else b""
    for target, contents in ((file.with_suffix(".toml"), numbers), (file, rules)):
        if contents:
            with replacing(target) as temporary:
                temporary.write_bytes(contents)
