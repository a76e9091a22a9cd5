"""The gizmo that shows the pressure in liquids."""

import numpy as np

from sandbox.physics.liquids.particles import pressures_of, spacing_of
from sandbox.render.base import theme
from sandbox.render.gizmos.context import GizmoContext, amount

SHADES = 64
"""The number of colours between no pressure and the highest."""
MIN_RADIUS = 1.2
"""The minimum radius of a particle's dot, in points."""
COLORS = theme.along_ramp(theme.LOAD_RAMP, np.linspace(0, 1, SHADES))


def draw_pressure(context: GizmoContext, color: int) -> str:
    """Draw each particle of the liquids as a dot, in a colour that shows its pressure."""
    particles, pressures = context.state.liquid_particles.array[1:], pressures_of(context.state)[1:]
    if not len(particles):
        return "there is no liquid"
    points = particles["position"] + particles["velocity"] * ((context.blend - 1) * context.world.dt)
    pixels, highest = context.view.to_pixels(points), float(np.quantile(pressures, 0.98))
    shades = np.minimum(pressures * (SHADES / (highest or 1)), SHADES - 1).astype(np.intp)
    radius = max(0.42 * spacing_of(context.state) * context.view.scale, MIN_RADIUS * context.unit)
    context.picture.strokes(pixels, pixels, radius, COLORS[shades])
    context.explain("pressure", pixels, pixels, lambda index: f"The pressure is {amount(pressures[index], 'N/m')}")
    return f"red {amount(highest, 'N/m')}; blue none"
