"""Finding scenes. A scene is a file in a folder; nothing registers it."""

import contextlib
import keyword
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

from sandbox.physics.errors import suggestion
from sandbox.play import resources
from sandbox.play.faults import SceneError
from sandbox.play.loader import load_scene
from sandbox.play.scene import describe, dimensions_of

FIRST = ("rope_bridge", "ball_pit", "cloth")
"""These lead the list, and the rest follow by name."""


@dataclass(frozen=True)
class Listing:
    file: Path
    summary: str
    error: SceneError | None = None


def title_of(name: str) -> str:
    return " ".join(word[:1].upper() + word[1:] for word in name.replace("-", "_").split("_"))


def class_name_of(name: str, taken: Collection[str]) -> str:
    word = re.sub(r"\W", "", title_of(name), flags=re.ASCII)
    return word if word.isidentifier() and not keyword.iskeyword(word) and word not in taken else f"My{word}"


def is_bundled(file: Path) -> bool:
    return file.parent == resources.SCENES


def scene_files(folders: Iterable[Path] = ()) -> dict[str, Path]:
    """The bundled scenes, then those of `./scenes` and of `folders`. A later one hides an earlier of its name."""
    found: dict[str, Path] = {}
    for folder in (resources.SCENES, Path("scenes"), *folders):
        files = [file for file in folder.resolve().glob("*.py") if not file.name.startswith(("_", ".", "#"))]
        files.sort(key=lambda file: (FIRST.index(file.stem) if file.stem in FIRST else len(FIRST), file.stem.lower()))
        found |= {file.stem: file for file in files}
    return found


def find_scene(scene: str | Path, folders: Iterable[Path] = ()) -> Path:
    """The file of a scene given by name or by path."""
    path = Path(scene).expanduser()
    if isinstance(scene, Path) or path.suffix == ".py" or len(path.parts) > 1:
        if not path.is_file():
            raise ValueError(f'there is no scene file "{scene}"')
        return path.resolve()
    files = scene_files(folders)
    if scene not in files:
        raise ValueError(f'there is no scene "{scene}"{suggestion(scene, files)}')
    return files[scene]


def list_scene(file: Path) -> Listing:
    """Run a scene's file, without building the scene, to learn what it says of itself."""
    try:
        return Listing(file, describe(load_scene(file))[0])
    except SceneError as error:
        return Listing(file, "", error)


def dimensions_in(file: Path) -> int:
    """Those of the scene in a file; 2 if it does not load."""
    try:
        with contextlib.redirect_stdout(None):
            return dimensions_of(load_scene(file))
    except SceneError:
        return 2
