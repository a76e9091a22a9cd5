"""The classes that the types in a document stand for, and the making of shapes and sprites from their options."""

import contextlib
import copy
import dataclasses
import functools
import os
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from sandbox.document import schema
from sandbox.document.frames import turned_shape
from sandbox.document.schema import Options, Thing, label_of
from sandbox.physics.base import checks
from sandbox.physics.base.errors import warn
from sandbox.physics.bodies.options import BodyOptions
from sandbox.physics.fields import Attractor, Drag, Vortex, Water, Wind
from sandbox.physics.geometry.shapes import Box, Capsule, Chain, Circle, Polygon, Segment, Shape
from sandbox.physics.joints.distance_joints import Pulley, Rod, Spring
from sandbox.physics.joints.point_joints import Gear, Hinge, Slider, Weld, Wheel
from sandbox.physics.sprites.sprite import Sprite

Classes = dict[str, type]

SHAPES: Classes = {kind.__name__.lower(): kind for kind in (Circle, Box, Polygon, Capsule, Segment, Chain)}
JOINTS: Classes = {kind.__name__.lower(): kind for kind in (Hinge, Weld, Slider, Wheel, Gear, Rod, Spring, Pulley)}
FIELDS: Classes = {kind.__name__.lower(): kind for kind in (Wind, Drag, Attractor, Vortex, Water)}
TYPE_NAMES = {kind: name for name, kind in (SHAPES | JOINTS | FIELDS).items()}
"""The `type` that each class has in documents and files."""


class Arguments:
    """Turns the options of a document's things into arguments, and notes the options that nothing takes.

    `folder` is where the files of sprites are looked for.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.unused: dict[str, None] = {}
        """The names of the options that this version does not know, in the order in which they were met."""
        self.files: set[Path] = set()
        """The files of the sprites, including those that are missing."""
        self._sprites: dict[str, Sprite | None] = {}

    def known(self, options: Options, names: Collection[str], others: Collection[str] = ()) -> Options:
        """Return the options that are among `names`. `others` are the options that the caller uses in another way."""
        self.unused |= {name: None for name in options if name not in names and name not in others}
        return {name: value for name, value in options.items() if name in names}

    def instance(self, kind: type, options: Options, others: Collection[str] = ()) -> Any:
        """Return an instance of a dataclass, such as a shape or a field."""
        wanted = _fields_of(kind)
        for name in wanted.keys() - options.keys():
            if wanted[name]:
                raise ValueError(f'a {kind.__name__.lower()} needs the key "{name}"')
        return kind(**self.known(options, wanted, others))

    def shape(self, shape: schema.Shape, body_density: Any = 1.0) -> Shape:
        options, kind = shape.options, SHAPES[checks.choice("a shape's type", shape.type, SHAPES)]
        if (ratio := options.get("relative_density", 1)) != 1:
            density = checks.number("relative_density", ratio) * checks.number("density", body_density)
            options = options | {"density": density}
        made: Shape = self.instance(kind, options, ("relative_density", "convex_pieces"))
        return made

    def turned_shapes(self, region: schema.Region) -> list[Shape]:
        """Return the shapes of a region, rotated by its angle."""
        upright = [self.shape(shape) for shape in region.shapes]  # This checks the values that a rotation relies on.
        return [self.shape(turned_shape(shape, region.angle)) for shape in region.shapes] if region.angle else upright

    def sprite(self, options: Options | None) -> Sprite | None:
        """Return a sprite. If its picture is missing, warn and return None, so that the shapes are drawn instead."""
        if options is None:
            return None
        if (key := repr(options)) not in self._sprites:
            file = self.folder / checks.text("a sprite's file", options.get("file"))
            self.files.add(Path(os.path.abspath(file)))
            self._sprites[key] = self.instance(Sprite, options | {"file": file}) if file.is_file() else None
            if not self._sprites[key]:
                warn(
                    f"the level's picture {file} is missing, so the body's shapes are drawn instead", "missing_picture"
                )
        return self._sprites[key]

    def body(self, body: schema.Body) -> Options:
        """Return the keywords of `World.add_body` for a body, except for its motion and the spread of its mass."""
        options = self.known(body.options, BodyOptions.__annotations__, ("thruster",))
        options |= {"data": copy.deepcopy(options["data"])} if "data" in options else {}  # The game may change it.
        options |= {} if body.collides_with is None else {"collides_with": body.collides_with}
        return options | ({} if body.sprite is None else {"sprite": self.sprite(body.sprite)})


@contextlib.contextmanager
def naming(thing: Thing | str) -> Iterator[None]:
    """Turn the errors of a `with` block into ValueErrors that name a thing."""
    try:
        yield
    except (TypeError, ValueError, OSError) as error:
        raise ValueError(f"{thing if isinstance(thing, str) else label_of(thing)}: {error}") from None


@functools.cache
def _fields_of(kind: type) -> dict[str, bool]:
    """Return the arguments of a dataclass, each with whether it must be given."""
    return {item.name: item.default is dataclasses.MISSING for item in dataclasses.fields(kind) if item.init}
