"""The public `screenshot`. This module imports the renderer late, so that `import sandbox` does not load pygame."""

from collections.abc import Collection
from pathlib import Path

from sandbox.physics.base import checks
from sandbox.physics.world import World
from sandbox.play.runner.runner import Runner

MIN_SIDE, MAX_SIDE = 16, 8192
"""The limits on the width and the height of a picture, in pixels."""


def screenshot(
    source: Runner | World,
    file: str | Path,
    *,
    size: tuple[int, int] = (1280, 720),
    gizmos: str | Collection[str] = (),
) -> None:
    """Save a picture of a runner's scene or of a world as a PNG file, without opening a window.

    `size` is the width and height in pixels. `gizmos` names the gizmos to draw, such as `["velocities", "contacts"]`,
    or is "all". A scene is shown through its camera, with what it draws. A world is framed to show its moving bodies.
    """
    from sandbox.render.gizmos import GIZMOS
    from sandbox.render.still import OffscreenRenderer, save_png

    if not isinstance(source, Runner | World):
        raise TypeError(f"a screenshot is of a Runner or a World, got {checks.shown(source)}")
    if not isinstance(file, str | Path) or Path(file).suffix.lower() != ".png":
        raise ValueError(f'file must be a path that ends in ".png", got {checks.shown(file)}')
    checks.vector("size", size)
    width, height = (checks.integer("each side of size", side, MIN_SIDE, MAX_SIDE) for side in size)
    if isinstance(gizmos, str):
        gizmos = list(GIZMOS) if gizmos == "all" else gizmos.replace(",", " ").split()
    if not isinstance(gizmos, Collection):
        raise TypeError(f"gizmos must be a list of names, got {checks.shown(gizmos)}")
    names = [checks.choice("a gizmo", name, GIZMOS) for name in gizmos]
    save_png(OffscreenRenderer((width, height), names).shoot(source), Path(file))
