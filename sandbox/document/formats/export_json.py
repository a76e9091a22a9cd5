"""The JSON export, which other engines can rebuild a world from. `docs/files.md` describes the format."""

import json
from typing import Any

from sandbox.document.schema import Document, Options

FORMAT, VERSION = "physics-sandbox export", 1


def export_data(document: Document, engine: str) -> Options:
    """Return the contents of an export file. `engine` is the version of the sandbox."""
    return {"format": FORMAT, "version": VERSION, "engine": engine} | plain_data(document)


def plain_data(document: Document) -> Options:
    """Return a document as JSON values, laid out as in an export. Raise ValueError if a number is not finite.

    In an export, only bodies and joints have ids, and each id is a position in the list.
    """
    data: Options = json.loads(json.dumps(document, default=_flattened, allow_nan=False))
    bodies, joints = ({item["id"]: index for index, item in enumerate(data[key])} for key in ("bodies", "joints"))
    for body in data["bodies"]:
        body["id"] = bodies[body["id"]]
    for joint in data["joints"]:
        joint |= {"id": joints[joint["id"]], "a": bodies.get(joint["a"]), "b": bodies[joint["b"]]}
    for fabric in data["fabrics"]:
        fabric |= {"bodies": [bodies[k] for k in fabric["bodies"]], "joints": [joints[k] for k in fabric["joints"]]}
    for character in data["characters"]:
        character["body"] = bodies[character["body"]]
    for item in (*data["fabrics"], *data["fields"], *data["swarms"]):
        del item["id"]
    return data


def _flattened(item: Any) -> Options:
    """Return the fields of a dataclass, with the entries of its `options` in place of that field."""
    parts = (value if name == "options" else {name: value} for name, value in vars(item).items())
    return {name: value for part in parts for name, value in part.items()}
