"""Finding and listing scenes. Any Python or level file in a scene folder is a scene, so there is no registry."""

import contextlib
import keyword
import re
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from sandbox.physics.base import checks
from sandbox.physics.base.errors import suggestion
from sandbox.play import resources
from sandbox.play.loading.level_file import SUFFIX, scene_exists, scene_path
from sandbox.play.loading.loader import load_scene
from sandbox.play.scene.errors import SceneError
from sandbox.play.scene.scene import Scene, describe, scene_dimensions

USER_GROUP = "Your scenes"
"""The title of the menu's group for the scenes that are not bundled."""
GROUPS = {
    "Start here": ("rope_bridge", "ball_pit", "cloth"),
    USER_GROUP: (),
    "Games": ("castle", "platformer", "hill_climb", "artillery", "pool", "racer", "cavern"),
    "Rigid bodies": ("dominoes", "pyramid", "newtons_cradle", "tumbler", "ragdolls", "playground"),
    "Machines": ("drawbridge", "machines", "robot_arm", "cart_pole"),
    "Soft things": ("jelly", "hammock", "long_rope"),
    "Liquids": ("dam_break", "water_mill", "boat"),
    "3D": ("jenga", "bowling", "buggy", "ragdolls_3d", "tablecloth", "sphere_pit", "flag"),
    "Swarms": ("galaxy", "fountain"),
    "How it works": ("integrators", "cloth_methods"),
}
"""The names of the bundled scenes in each group of the menu, in the menu's order."""
BUNDLED = [name for names in GROUPS.values() for name in names]
NAME_RULE = "a scene's name starts with a letter or digit, and may also have _, - and spaces"


class Listing(NamedTuple):
    """A scene's entry in a list: its file, and either its one-line description or the error from loading it."""

    file: Path
    summary: str
    error: SceneError | None = None


def is_scene_name(name: str) -> bool:
    return re.fullmatch(r"[^\W_][\w -]*", name) is not None


def title_of(name: str) -> str:
    """Return the title that is shown for a scene's name, such as "Ball Pit" for "ball_pit"."""
    words = name.replace("-", "_").split("_")
    return " ".join(word.upper() if word in ("2d", "3d") else word[:1].upper() + word[1:] for word in words)


def class_name_of(name: str, taken: Collection[str]) -> str:
    """Return a class name for a scene. It starts with "My" if it would otherwise be invalid or in `taken`."""
    word = re.sub(r"\W", "", title_of(name), flags=re.ASCII)
    return word if word.isidentifier() and not keyword.iskeyword(word) and word not in taken else f"My{word}"


def match_case(written: str, known: Collection[str]) -> str:
    """Return the known name that equals `written` apart from case. Return `written` unless exactly one does."""
    matches = [name for name in known if name.casefold() == str(written).casefold()]
    return matches[0] if len(matches) == 1 else written


def is_bundled(file: Path) -> bool:
    return file.parent == resources.SCENES and file.stem in BUNDLED


def group_of(file: Path) -> str:
    """Return the title of the menu's group in which a scene file is listed."""
    return next(title for title, names in GROUPS.items() if file.stem in names) if is_bundled(file) else USER_GROUP


def scene_files(folders: Iterable[Path] = ()) -> dict[str, Path]:
    """Return the file of each scene by name, in the menu's order.

    The bundled scenes are searched first, then `./scenes`, and then `folders`. If two scenes have the same name, the
    later one is used.
    """
    found: dict[str, Path] = {}
    for folder in (resources.SCENES, Path("scenes"), *folders):
        files = (scene_path(file) for pattern in ("*.py", f"*{SUFFIX}") for file in folder.resolve().glob(pattern))
        found |= {file.stem: file for file in files if file.name[0] not in "_.#"}

    def menu_order(name: str) -> tuple[int, int, str]:
        file = found[name]
        return list(GROUPS).index(group_of(file)), BUNDLED.index(name) if is_bundled(file) else 0, name.lower()

    return {name: found[name] for name in sorted(found, key=menu_order)}


def find_scene(scene: str | Path, folders: Iterable[Path] = ()) -> Path:
    """Return the file of a scene that is given by name or by path. Raise ValueError if there is no such scene."""
    path = scene_path(Path(scene).expanduser())
    if isinstance(scene, Path) or path.suffix == ".py" or len(path.parts) > 1:
        if not scene_exists(path):
            raise ValueError(f'there is no scene file "{scene}"')
        return path.resolve()
    files = scene_files(folders)
    if (scene := match_case(scene, files)) not in files:
        raise ValueError(f'there is no scene "{scene}"{suggestion(scene, files)}')
    return files[scene]


def resolve_scene(scene: str | Path | type[Scene]) -> Path | type[Scene]:
    """Return the file of a scene that is given by name or by path. Return a scene's class unchanged."""
    if isinstance(scene, type) and issubclass(scene, Scene):
        return scene
    if not isinstance(scene, str | Path):
        raise TypeError(f"scene must be a name, a path or a Scene class, got {checks.shown(scene)}")
    return find_scene(scene)


def list_scene(file: Path) -> Listing:
    """Run a scene's file to read its description, without building the scene."""
    try:
        return Listing(file, describe(load_scene(file))[0])
    except SceneError as error:
        return Listing(file, "", error)


def dimensions_in(file: Path) -> int:
    """Return whether the scene in a file has 2 or 3 dimensions. Return 2 if the file does not load."""
    try:
        with contextlib.redirect_stdout(None):
            return scene_dimensions(load_scene(file))
    except SceneError:
        return 2
