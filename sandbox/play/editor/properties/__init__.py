"""The properties of a document's things, as the editor's inspector shows and changes them.

`rows` has what the kinds of thing share. Each other module has the rows of one kind.
"""

from dataclasses import replace

from sandbox.document.schema import Body, Drain, Joint, Liquid, Marker, Tap, Thing
from sandbox.play.editor.properties.bodies import body_properties
from sandbox.play.editor.properties.fabrics import fabric_properties
from sandbox.play.editor.properties.joints import joint_properties
from sandbox.play.editor.properties.liquids import liquid_properties
from sandbox.play.editor.properties.places import PLACE, size_properties
from sandbox.play.editor.properties.rows import NO_KEY, Property, for_each

__all__ = ["NO_KEY", "Property", "properties_of"]


def properties_of(thing: Thing) -> list[Property]:
    """Return the properties of a thing, in the order in which the inspector shows them."""
    name = Property(
        "", "Name", "text", lambda _, one: one.name or "", for_each(lambda one, v: replace(one, name=v or None))
    )
    if isinstance(thing, Marker):
        return [name, *PLACE]
    if isinstance(thing, Drain):
        return [name, *size_properties(thing), *PLACE]
    if isinstance(thing, Liquid | Tap):
        return [name, *liquid_properties(thing)]
    if isinstance(thing, Body):
        return [name, *body_properties(thing)]
    return [name, *(joint_properties(thing) if isinstance(thing, Joint) else fabric_properties(thing))]
