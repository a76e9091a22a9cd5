"""Loading a scene's class by running its file."""

import sys
import types
import zlib
from pathlib import Path

from sandbox.play.scene.errors import SCENE_ERRORS, SceneError, locate_error
from sandbox.play.scene.scene import Scene

MODULE_PREFIX = "_scene_"


def is_scene_code(frame: types.FrameType) -> bool:
    """Return True if a stack frame is running code from a scene's file."""
    return str(frame.f_globals.get("__name__")).startswith(MODULE_PREFIX)


def load_scene(file: Path, source: bytes | None = None) -> type[Scene]:
    """Run a scene's file, or `source` in its place, and return the scene's class. Raise `SceneError` on a mistake.

    The source is compiled every time, because `importlib` would run stale bytecode after a quick edit that leaves the
    file's size unchanged.
    """
    module = types.ModuleType(f"{MODULE_PREFIX}{zlib.crc32(bytes(file)):x}")
    module.__file__ = str(file)
    sys.modules[module.__name__] = module
    if str(file.parent) not in sys.path:
        sys.path.append(str(file.parent))  # It goes last, so that a scene called `random` hides no module.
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
