"""Names for a scene's bodies and joints, which stay valid when the scene is built again with other values.

A body or joint that the scene keeps in an attribute is named after that attribute, as in `ball` or `blocks[3]`. Any
other is named after its row, as in `body 12` or `joint 4`. A member of a `Bodies` keeps its index when other members
are removed. In a scene that has a level, `LevelNames` takes the place of the rows.
"""

import re
from collections.abc import Iterable

from sandbox.physics import views
from sandbox.physics.bodies.body import Bodies, Body
from sandbox.physics.joints.joint import Joint
from sandbox.physics.views import belongs_to, original_indices, row_of, rows_of
from sandbox.play.scene.scene import Scene

Thing = Body | Joint


def names_of(scene: Scene) -> dict[Thing, str]:
    """Return the name of every body and joint that the scene's attributes hold."""
    members: dict[Thing, str] = {}
    for name, value in vars(scene).items():
        for index, item in _numbered(value):
            if isinstance(item, Thing):
                members.setdefault(item, f"{name}[{index}]")
    return members | {value: name for name, value in vars(scene).items() if isinstance(value, Thing)}


def name_of(scene: Scene, thing: Thing) -> str:
    """Return the name of one body or joint. Unlike `names_of`, this creates no handle for each member of a `Bodies`."""
    found = []
    for name, value in vars(scene).items():
        if isinstance(value, Thing) and value == thing:
            return name
        if isinstance(value, Bodies) and thing in value:
            found.append(f"{name}[{original_indices(value)[rows_of(value) == row_of(thing)][0]}]")
        elif isinstance(value, list | tuple):
            found += [f"{name}[{k}]" for k, item in enumerate(value) if isinstance(item, Thing) and item == thing]
    return found[0] if found else (scene._level and scene._level.name_of(thing)) or row_name(thing)


def row_name(thing: Thing) -> str:
    """Return the name for a body or joint that no attribute holds, such as `body 12`."""
    return f"{'body' if isinstance(thing, Body) else 'joint'} {row_of(thing)}"


def find(scene: Scene, name: str) -> Thing | None:
    """Return the body or joint that has a name, or None if it is not in the scene's world."""
    world, found = scene.world, vars(scene).get(name)
    if match := re.fullmatch(r"(\w+)\[(\d{1,9})\]", name):
        group, index = vars(scene).get(match[1]), int(match[2])
        if isinstance(group, Bodies) and belongs_to(group, world):
            found = next(iter(views.bodies_in_rows(world, rows_of(group)[original_indices(group) == index])), None)
        elif isinstance(group, list | tuple) and index < len(group):
            found = group[index]
    elif match := re.fullmatch(r"(body|joint) (\d{1,9})", name):
        found = (views.body_in_row if match[1] == "body" else views.joint_in_row)(world, int(match[2]))
    elif found is None and scene._level:
        found = scene._level.find(name)
    return found if isinstance(found, Thing) and belongs_to(found, world) and found.alive else None


def _numbered(value: object) -> Iterable[tuple[int, object]]:
    """Return the members of an attribute with their numbers, if it is a sequence."""
    if isinstance(value, Bodies):
        return zip(original_indices(value).tolist(), (body for body in value if body.alive), strict=True)
    return enumerate(value) if isinstance(value, list | tuple) else ()
