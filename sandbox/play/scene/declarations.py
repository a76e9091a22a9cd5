"""The names that a scene lists in the body of its class: the keys that it takes, and the hints that it silences.

A scene may use the same attributes for a purpose of its own, and the sandbox then leaves them alone.
"""

import dis
import inspect
import itertools
import types
from collections.abc import Callable, Iterator

from sandbox.physics.base.errors import suggestion
from sandbox.play.scene.input import WHEEL, checked_key

HINT_NAMES = (
    *("pixel_sizes", "overlap", "lost_body", "energy_gain", "stiff_springs", "water_density", "cloth_pins"),
    *("overridden_setting", "step_rate", "old_draw", "edited_recording", "recorded_value", "restart_in_replay"),
    *("uncopyable_state", "many_objects", "weak_reference", "outside_state", "shared_random", "divergence"),
    *("unknown_keys", "missing_picture", "joint_collision", "unsupported_import"),
    *("fine_liquid", "much_liquid", "name_as_tag"),
)
"""The name of each kind of hint. Scenes list these names, so none may change or go."""


def keys_of(scene: type) -> frozenset[str]:
    """Return the keys that a scene lists in `uses_keys`. Raise ValueError if one of them is unknown."""
    return _listed(scene, "uses_keys", lambda key: key == WHEEL or checked_key(key, [WHEEL]))


def silenced_hints_of(scene: type) -> frozenset[str]:
    """Return the hints that a scene lists in `silenced_hints`. Raise ValueError if one of them is unknown."""
    return _listed(scene, "silenced_hints", _check_hint_name)


def assigns(scene: type, attribute: str) -> bool:
    """Return True if one of a scene's methods has the statement `self.attribute = ...`."""
    for code in _code_that_names(scene, attribute):
        for before, step in itertools.pairwise(dis.get_instructions(code)):
            loaded = before.argval[-1:] if isinstance(before.argval, tuple) else (before.argval,)
            if (step.opname, step.argval, *loaded) == ("STORE_ATTR", attribute, "self"):
                return True
    return False


def _check_hint_name(name: str) -> None:
    if name not in HINT_NAMES:
        raise ValueError(f"there is no hint {name!r}{suggestion(name, HINT_NAMES)}")


def _listed(scene: type, attribute: str, check: Callable[[str], object]) -> frozenset[str]:
    """Return the names in an attribute of a class, or none if the attribute is the scene's own.

    It is the scene's own if it is no collection of names. So is a collection with an unknown name, if the scene's
    methods use it. Any other collection can only be meant for the sandbox, so its unknown name is a mistake.
    """
    value = inspect.getattr_static(scene, attribute)
    names = [value] if isinstance(value, str) else value
    if not isinstance(names, tuple | list | set | frozenset):
        return frozenset()
    try:
        for name in names:
            check(name)
    except ValueError as error:
        if isinstance(value, str) or any(_code_that_names(scene, attribute)):
            return frozenset()
        raise ValueError(f"{attribute}: {error}") from None
    return frozenset(names)


def _code_that_names(scene: type, attribute: str) -> Iterator[types.CodeType]:
    """Yield the code of each of a scene's methods that mentions an attribute, and of such functions inside them."""
    members = (member for base in scene.__mro__ for member in vars(base).values())
    functions = (member.fget if isinstance(member, property) else member for member in members)
    pending = [function.__code__ for function in functions if isinstance(function, types.FunctionType)]
    while pending:
        code = pending.pop()
        pending += [constant for constant in code.co_consts if isinstance(constant, types.CodeType)]
        if attribute in code.co_names:
            yield code
