"""Running a scene's file to get its class."""

import sys
import types
import zlib
from pathlib import Path

from sandbox.play.scene.errors import SCENE_ERRORS, SceneError, locate_error
from sandbox.play.scene.scene import Scene

MODULE_PREFIX = "_scene_"


def is_scene_code(frame: types.FrameType) -> bool:
    return str(frame.f_globals.get("__name__")).startswith(MODULE_PREFIX)


def load_scene(file: Path, source: bytes | None = None) -> type[Scene]:
    """The scene that a file defines, or a `SceneError`.

    The source is compiled afresh: `importlib` runs stale bytecode after a quick edit of the same size.
    """
    module = types.ModuleType(f"{MODULE_PREFIX}{zlib.crc32(bytes(file)):x}")
    module.__file__ = str(file)
    sys.modules[module.__name__] = module
    if str(file.parent) not in sys.path:
        sys.path.append(str(file.parent))  # Last, so that a scene called `random` hides nothing.
    try:
        code = compile(file.read_bytes() if source is None else source, str(file), "exec", dont_inherit=True)
        exec(code, vars(module))
    except SCENE_ERRORS as error:
        raise locate_error(error, file) from error

    classes = {item for item in vars(module).values() if isinstance(item, type) and item.__module__ == module.__name__}
    scenes = [item for item in classes if issubclass(item, Scene) and not classes & set(item.__subclasses__())]
    if not scenes:
        raise SceneError("it defines no class that extends Scene (a helper's file name should start with _)", file)
    if len(scenes) > 1:
        names = ", ".join(sorted(scene.__name__ for scene in scenes))
        raise SceneError(f"it defines several scenes ({names}); give each a file of its own", file)
    return scenes[0]
