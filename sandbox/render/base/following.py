"""Moving and zooming a view as the scene's camera follows one body or several."""

from dataclasses import replace

import numpy as np

from sandbox.core.state.tables import EMPTY
from sandbox.physics.base.checks import Floats
from sandbox.physics.base.coordinates import vector_of
from sandbox.physics.base.vec2 import Vec2
from sandbox.physics.bodies.body import Bodies, Body
from sandbox.physics.views import belongs_to, row_of, rows_of, state_of
from sandbox.physics.world import World
from sandbox.play.scene.camera import Camera, follow_settings
from sandbox.render.base.view import SCALES, View, aim_of, kept_within

MARGIN = 0.2
"""The room that is left round a group of bodies, as a fraction of the shorter side of the framed view."""
MAX_FILL = 0.75
"""The greatest fraction of the view's width or height that a group spans, once the view has caught up."""


def follow(
    view: View, camera: Camera, world: World, blend: float, region: tuple[Vec2, Vec2] | None, lag: float = 0.0
) -> bool:
    """Move a view towards what the camera follows, and return False if the camera follows nothing.

    `lag` is the fraction of the way that is left to go. `region` is what the view shows when it is closest. Without a
    region the scale stays as it is, which suits a view that the user has zoomed.
    """
    _, offset, bounds = follow_settings(camera)
    centers, radii = _discs_of(camera, world, blend)
    if not len(radii) and aim_of(camera, view, blend) is None:
        return False
    goal = replace(view)
    if region:
        goal.fit(*region)
    if len(radii):
        middle = ((centers - radii[:, None]).min(axis=0) + (centers + radii[:, None]).max(axis=0)) / 2
        goal.look_at(middle if offset is None else middle + offset)
        if region:
            roomy = goal.scale_to_show(centers, radii + MARGIN * min(view.size) / goal.scale)
            roomy = min(MAX_FILL * goal.scale_to_show(centers, radii), roomy)
            whole = np.divide(view.size, np.ptp(bounds, axis=0)[:2]).min() if bounds else 0.0
            goal.scale = float(max(min(max(roomy, whole), goal.scale), SCALES[0]))
    view.scale = goal.scale * (view.scale / goal.scale) ** lag
    aim = aim_of(camera, view, blend) or kept_within(vector_of(np.array(goal.center)), view, bounds)
    view.look_at(aim + (view.center - aim) * lag)
    if region and len(radii):  # However fast the bodies part, the lag never lets one leave the view.
        view.scale = max(min(view.scale_to_show(centers, radii), view.scale), SCALES[0])
    return True


def _discs_of(camera: Camera, world: World, blend: float) -> tuple[Floats, Floats]:
    """Return the centres and radii of discs that hold the enabled bodies of the group that the camera follows."""
    group, _, _ = follow_settings(camera)
    if group is None or isinstance(group, Body):
        return np.empty(0), np.empty(0)
    if isinstance(group, Bodies):
        rows = rows_of(group)[: None if belongs_to(group, world) else 0]
    else:
        rows = np.array([row_of(body) for body in group if body.alive and belongs_to(body, world)], np.intp)
    column = state_of(world).bodies.column
    rows = rows[column("kind")[rows] != EMPTY]
    previous, radii = column("previous_position")[rows], column("max_extent")[rows].astype(float)
    if previous.shape[1] == 2:
        radii += np.hypot(*column("local_center")[rows].T)
    return previous + (column("position")[rows] - previous) * blend, radii
