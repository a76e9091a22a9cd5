"""The editor's tools that add a liquid, a tap or a drain. They work as the tools of `drawing` do."""

import math
from collections.abc import Callable

import numpy as np

from sandbox.document.schema import Drain, Liquid, Options, Shape, Tap, Thing
from sandbox.physics.base.vec2 import Vec2
from sandbox.physics.liquids.liquid import DEFAULTS, DENSITY, SPACING
from sandbox.physics.views import kind_mask, table_of
from sandbox.physics.world import World
from sandbox.play.editor.drawing import Sketch
from sandbox.play.editor.edits import new_id
from sandbox.play.editor.outlines import JET_SECONDS
from sandbox.play.tools.tools import typical_density

USUAL_SPACING = 0.45
"""The spacing that suits a view, as a multiple of the pick radius."""
USUAL_POOL = 25.0
"""The width and the depth of the pool that a first liquid may grow into, as a multiple of the pick radius."""
SPACINGS_IN_BODY = 5.0
"""The number of spacings across a body from which it floats true."""
FIRST_PARTICLES = 8000
"""The maximum number of particles in a first liquid. That leaves most of a frame for other things."""
WAVE_STEPS = 3.0
"""The minimum spacing, in the distances that a wave travels in a substep. A pool is then squashed by 4%."""
ROUND_NUMBERS = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10)
TAP_PARTICLES = 80
"""The number of particles that a new tap adds in a second."""


def liquid(sketch: Sketch) -> list[Thing]:
    middle, width, height = sketch.rectangle()
    shapes, options = [Shape("box", {"width": width, "height": height})], _water(sketch, width * height, height)
    return [Liquid(new_id(sketch.document, "liquids"), options=options, position=middle, shapes=shapes)]


def tap(sketch: Sketch) -> list[Thing]:
    """Return a tap whose jet runs along the drag, or else downwards. It pours what the level's last liquid is."""
    start, end, document = sketch.points[0], sketch.points[-1], sketch.document
    jet, water = Vec2(0.0, -sketch.clicked_size) if sketch.is_click else end - start, _water(sketch, 0.0, 0.0)
    last = document.liquids[-1] if document.liquids else next(reversed(document.taps), None)
    options = {name: value for name, value in last.options.items() if name in DEFAULTS} if last else water
    options, rate = options | {"spacing": water["spacing"]}, float(f"{TAP_PARTICLES * water['spacing'] ** 2:.2g}")
    return [Tap(id=new_id(document, "taps"), options=options, position=start, velocity=jet / JET_SECONDS, rate=rate)]


def drain(sketch: Sketch) -> list[Thing]:
    middle, width, height = sketch.rectangle()
    shapes = [Shape("box", {"width": width, "height": height})]
    return [Drain(new_id(sketch.document, "drains"), position=middle, shapes=shapes)]


def body_density(world: World) -> float:
    """Return the density of a new body, in kg/m². It is that of the other bodies, or else half that of a liquid."""
    is_first = world.liquids and not len(_rigid_areas(world))
    return float(f"{world.liquids[0].density / 2 if is_first else typical_density(world):.2g}")


def _water(sketch: Sketch, area: float, depth: float) -> Options:
    """Return the options of a new liquid, in which a new body floats. The first liquid of a world sets the spacing."""
    world, floating = sketch.preview.world, body_density(sketch.preview.world)
    density = next((one.density for one in world.liquids if one.density >= 1.25 * floating), 2 * floating)
    density = min(max(density, DENSITY.low), DENSITY.high)
    stated = (thing.options["spacing"] for thing in sketch.document.pouring if thing.options.get("spacing"))
    spacing = next(stated, world.liquids[0].spacing) if world.liquids else _first_spacing(sketch, area, depth)
    return {"spacing": spacing} | ({} if density == DEFAULTS["density"] else {"density": density})


def _first_spacing(sketch: Sketch, area: float, depth: float) -> float:
    """Return a spacing that suits the view and the bodies, unless a pool would then be slow or squashed."""
    world, pool = sketch.preview.world, USUAL_POOL * sketch.reach
    body_size = math.sqrt(np.median(areas)) if len(areas := _rigid_areas(world)) else math.inf
    spacing = max(
        min(USUAL_SPACING * sketch.reach, body_size / SPACINGS_IN_BODY),
        math.sqrt(max(area, pool**2) / FIRST_PARTICLES),
        WAVE_STEPS * math.sqrt(world.gravity.length * max(depth, pool)) * world.dt / world.substeps,
        SPACING.low,
    )
    decade = 10.0 ** math.floor(math.log10(spacing))
    return min(next(number * decade for number in ROUND_NUMBERS if number * decade >= 0.99 * spacing), SPACING.high)


def _rigid_areas(world: World) -> np.ndarray:
    """Return the area of each dynamic body that is no part of a fabric, in m²."""
    bodies = table_of(world, "bodies")
    return np.asarray(bodies["area"][kind_mask(world, "dynamic") & (bodies["fabric_id"] == 0) & (bodies["area"] > 0)])


TOOLS: dict[str, Callable[[Sketch], list[Thing]]] = {"liquid": liquid, "tap": tap, "drain": drain}
