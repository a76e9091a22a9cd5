"""Placing the sprites of bodies in the picture."""

from sandbox.core.base.vectors import rotate
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.tables import EMPTY, STATIC
from sandbox.jit import kernel, push, resize
from sandbox.render.base.frame import Frame
from sandbox.render.base.poses import flip_y
from sandbox.render.base.raster import opacity_of
from sandbox.render.dim2.bodies import drawn_rotation


@kernel
def place_sprites(frame: Frame, state: State2D, static: bool) -> None:
    """Fill `frame.quads` with the sprites of static bodies if `static` is True, and otherwise with all the others.

    The alpha of a body's colour fades its sprite.
    """
    resize(frame.quads, 0)
    for sprite in state.sprites:
        body, pose = state.bodies[sprite.body], frame.poses[sprite.body]
        if sprite.body == 0 or body.kind == EMPTY or (body.kind == STATIC) != static:
            continue
        quad, rotation = frame.quads[push(frame.quads)], drawn_rotation(frame, body)
        quad.center = pose.position + flip_y(rotate(sprite.center, rotation)) * frame.scale
        quad.across, quad.size = flip_y(rotation), sprite.size * frame.scale
        quad.texture, quad.opacity = frame.image_textures[sprite.image], opacity_of(pose.color)
        quad.smooth, quad.is_tile, quad.is_highlighted = sprite.smooth, static, sprite.body == frame.highlight
