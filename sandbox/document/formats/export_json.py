"""Writing a document as JSON: as an export for other engines, or as a level file. `docs/files.md` describes both.

They are two versions of one format. An export spells out every value, and a level file leaves out the defaults.
"""

import dataclasses
import functools
import json
from typing import Any

from sandbox.document.schema import Document, Options, Thing

FORMAT = "physics-sandbox export"
EXPORT_VERSION, LEVEL_VERSION = 1, 2


def export_data(document: Document, engine: str) -> Options:
    """Return the contents of an export file. `engine` is the version of the sandbox."""
    return {"format": FORMAT, "version": EXPORT_VERSION, "engine": engine} | plain_data(document)


def level_data(document: Document) -> Options:
    """Return the contents of a level file. Its ids are those of the document, so an edit changes only its own lines."""
    return {"format": FORMAT, "version": LEVEL_VERSION} | _as_json(document, keeps_defaults=False)


def thing_data(thing: Thing) -> Options:
    """Return one thing as a level file holds it."""
    return _as_json(thing, keeps_defaults=False)


def plain_data(document: Document) -> Options:
    """Return a document as JSON values, laid out as in an export. Raise ValueError if a number is not finite.

    In an export, only bodies and joints have ids, and each id is a position in the list.
    """
    data = _as_json(document, keeps_defaults=True)
    bodies, joints = ({item["id"]: index for index, item in enumerate(data[key])} for key in ("bodies", "joints"))
    for body in data["bodies"]:
        body["id"] = bodies[body["id"]]
    for joint in data["joints"]:
        joint |= {"id": joints[joint["id"]], "a": bodies.get(joint["a"]), "b": bodies[joint["b"]]}
    for fabric in data["fabrics"]:
        fabric |= {"bodies": [bodies[k] for k in fabric["bodies"]], "joints": [joints[k] for k in fabric["joints"]]}
    for character in data["characters"]:
        character["body"] = bodies[character["body"]]
    data["ignored"] = [[bodies[k] for k in pair] for pair in data["ignored"]]
    for item in (item for key in ("fabrics", "liquids", "taps", "drains", "fields", "swarms") for item in data[key]):
        del item["id"]
    return data


def _as_json(whole: Document | Thing, keeps_defaults: bool) -> Options:
    def flattened(item: Any) -> Options:
        """Return the fields of a dataclass, with the entries of its `options` in place of that field."""
        flat: Options = {}
        for name, default in defaults_of(item.__class__).items():
            if name == "options":
                flat.update(item.options if keeps_defaults else sorted(item.options.items()))
            elif keeps_defaults or getattr(item, name) != default:
                flat[name] = getattr(item, name)
        return flat

    data: Options = json.loads(json.dumps(whole, default=flattened, allow_nan=False))
    return data


@functools.cache
def defaults_of(kind: type) -> Options:
    """Return the default of each field of a dataclass, in order. A field that must be given has `MISSING`."""
    fields = dataclasses.fields(kind)
    return {f.name: f.default if f.default_factory is dataclasses.MISSING else f.default_factory() for f in fields}
