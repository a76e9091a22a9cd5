"""Finding scenes. A scene is a file in a folder; nothing registers it."""

import contextlib
import keyword
import re
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from sandbox.physics.base.errors import suggestion
from sandbox.play.scene import resources
from sandbox.play.scene.errors import SceneError
from sandbox.play.scene.loader import load_scene
from sandbox.play.scene.scene import describe, scene_dimensions

OWN = "Your scenes"
GROUPS = {
    "Start here": ("rope_bridge", "ball_pit", "cloth"),
    OWN: (),
    "Games": ("castle", "platformer", "hill_climb"),
    "Rigid bodies": ("dominoes", "pyramid", "newtons_cradle", "tumbler", "ragdolls", "playground"),
    "Machines": ("drawbridge", "machines", "robot_arm", "cart_pole"),
    "Soft things": ("jelly", "hammock", "long_rope"),
    "3D": ("tablecloth", "sphere_pit", "flag"),
    "Swarms": ("galaxy", "fountain"),
    "How it works": ("integrators", "cloth_methods"),
}
"""The bundled scenes, in the menu's order. Any other scene is the user's own."""
BUNDLED = [name for names in GROUPS.values() for name in names]


class Listing(NamedTuple):
    file: Path
    summary: str
    error: SceneError | None = None


def title_of(name: str) -> str:
    return " ".join(word[:1].upper() + word[1:] for word in name.replace("-", "_").split("_"))


def class_name_of(name: str, taken: Collection[str]) -> str:
    word = re.sub(r"\W", "", title_of(name), flags=re.ASCII)
    return word if word.isidentifier() and not keyword.iskeyword(word) and word not in taken else f"My{word}"


def match_case(written: str, known: Collection[str]) -> str:
    """The known name that differs only in the case of its letters, if just one does; or else what was written."""
    alike = [name for name in known if name.casefold() == str(written).casefold()]
    return alike[0] if len(alike) == 1 else written


def is_bundled(file: Path) -> bool:
    return file.parent == resources.SCENES and file.stem in BUNDLED


def group_of(file: Path) -> str:
    return next(title for title, names in GROUPS.items() if file.stem in names) if is_bundled(file) else OWN


def scene_files(folders: Iterable[Path] = ()) -> dict[str, Path]:
    """The bundled scenes, and those of `./scenes` and of `folders`. A later one hides an earlier of its name."""
    found: dict[str, Path] = {}
    for folder in (resources.SCENES, Path("scenes"), *folders):
        found |= {file.stem: file for file in folder.resolve().glob("*.py") if file.name[0] not in "_.#"}

    def place(name: str) -> tuple[int, int, str]:
        file = found[name]
        return list(GROUPS).index(group_of(file)), BUNDLED.index(name) if is_bundled(file) else 0, name.lower()

    return {name: found[name] for name in sorted(found, key=place)}


def find_scene(scene: str | Path, folders: Iterable[Path] = ()) -> Path:
    """The file of a scene given by name or by path."""
    path = Path(scene).expanduser()
    if isinstance(scene, Path) or path.suffix == ".py" or len(path.parts) > 1:
        if not path.is_file():
            raise ValueError(f'there is no scene file "{scene}"')
        return path.resolve()
    files = scene_files(folders)
    if (scene := match_case(scene, files)) not in files:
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
            return scene_dimensions(load_scene(file))
    except SceneError:
        return 2
