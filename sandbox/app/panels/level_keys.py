"""The keys that a level binds to its motors and thrusters, and the words that tell a player about them."""

from sandbox.app.devices.keyboard import scene_key_name
from sandbox.document.schema import Document


class LevelKeys:
    """The keys of one level. Finding them takes a pass over the level, so keep this for as long as the level lasts."""

    def __init__(self, document: Document | None) -> None:
        self.document = document
        joints, bodies = (document.joints, document.bodies) if document else ([], [])
        motors = [key for joint in joints for key in joint.options.get("keys") or () if key]
        thrusters = [thruster["key"] for body in bodies if (thruster := body.options.get("thruster"))]
        self.keys = list(dict.fromkeys(motors + thrusters))
        """The keys, by their names in `Input`."""
        self._uses = [
            (list(dict.fromkeys(motors)), "drive", "motor", sum(bool(j.options.get("keys")) for j in joints)),
            (list(dict.fromkeys(thrusters)), "fire", "thruster", len(thrusters)),
        ]

    @property
    def advice(self) -> str:
        """A sentence for the motors and one for the thrusters, such as "Space drives the motor."."""
        sentences = []
        for keys, verb, noun, count in self._uses:
            if keys:
                *others, last = map(scene_key_name, keys)
                subject = f"{', '.join(others)} and {last} {verb}" if others else f"{last} {verb}s"
                sentences.append(f"{subject} the {noun}{'s' * (count > 1)}.")
        return " ".join(sentences)
