"""The interpolated position and the colour of each body, which both 2D and 3D drawing start from."""

from sandbox.core.state.state import State
from sandbox.core.state.tables import AUTOMATIC_COLOR, DYNAMIC, STATIC
from sandbox.jit import Vec, inline, kernel, resize, vec
from sandbox.render.base.frame import Frame


@inline
def flip_y(v: Vec) -> Vec:
    """Convert a vector from world axes (y up) to screen axes (y down)."""
    return vec(v.x, -v.y)


@kernel
def place_bodies(frame: Frame, state: State) -> None:
    """Fill `frame.poses` with the pixel position and the colour of each body."""
    resize(frame.poses, len(state.bodies))
    for index, body in enumerate(state.bodies):
        pose = frame.poses[index]
        position = body.previous_position + (body.position - body.previous_position) * frame.blend
        pose.position = frame.origin + flip_y(position) * frame.scale
        pose.area = pose.rest_area = 0.0
        pose.is_tinted = pose.is_hidden = False
        if body.color != AUTOMATIC_COLOR:
            pose.color = body.color
        elif body.next_in_ring:
            pose.color = frame.palette[body.fabric_id % len(frame.palette)]
        elif body.fabric_id:
            pose.color = frame.rope_color
        elif body.kind == DYNAMIC:
            source = body.color_source if body.color_source else index
            pose.color = frame.palette[(source * 0x9E3779B1 >> 16) % len(frame.palette)]
        else:
            pose.color = frame.static_color if body.kind == STATIC else frame.kinematic_color
