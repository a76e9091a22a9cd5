"""The gizmos that mark contacts. They mark the same ones, so that with both on, each arrow starts at a dot."""

from typing import Any, NamedTuple

import numpy as np

from sandbox.core.state.tables import DYNAMIC
from sandbox.physics.base.checks import Floats
from sandbox.render.gizmos.context import GizmoContext, amount, components

SPACING, GROWTH = 12.0, 3.7
"""The least distance between two marked contacts, in points, and the factor by which it grows in a crowd."""
LENGTHS = (17.0, 27.0)
"""The lengths of the arrows of the weakest and the strongest contact, in points."""
RADII = (2.2, 5.0)
"""The radii of the dots of the weakest and the strongest contact, in points."""
UP = (0.13, 1.0, 0.07)
"""The direction that decides which of two bodies is the upper one. It leans, so that bodies side by side never tie."""


class Pushes(NamedTuple):
    """The contacts that are marked, each as a push of one body on another."""

    points: Floats
    normals: Floats  # The direction of each push.
    impulses: Floats
    pushers: Any
    pushed: Any
    strengths: Floats  # The square root of each impulse, as a fraction of that of the largest.
    total: int  # The number of contacts, marked or not.


def draw_normals(context: GizmoContext, color: int) -> str:
    """Draw an arrow from each contact, in the direction in which the contact pushes."""
    pushes = _pushes(context)
    lengths = np.interp(pushes.strengths, (0, 1), LENGTHS)
    _explain(context, pushes, *context.arrows(pushes.points, pushes.normals, lengths, color))
    if not pushes.total:
        return "nothing is pushing"
    return "the way each contact pushes" if context.selection is None else "the pushes on the selection"


def draw_contacts(context: GizmoContext, color: int) -> str:
    """Draw a dot at each contact. A larger dot means a harder push."""
    pushes = _pushes(context)
    pixels = context.view.to_pixels(pushes.points)
    context.picture.outlined(pixels, pixels, np.interp(pushes.strengths, (0, 1), RADII) * context.unit, color)
    _explain(context, pushes, pixels, pixels)
    if not pushes.total:
        return "nothing is touching"
    share = f"{len(pixels):,} of " * (len(pixels) < pushes.total)
    return f"{share}{pushes.total:,}, up to {amount(pushes.impulses.max(initial=0) / context.world.dt, 'N')}"


def _pushes(context: GizmoContext) -> Pushes:
    """Return the strongest contacts in each patch of the picture.

    A contact pushes both its bodies. The push that is shown is that on the selected body, or else on the only dynamic
    body, or else on the upper body.
    """
    if "pushes" not in context.shared:
        found = context.picture.contact_points(context.world)
        if context.selection is not None:
            found = found[context.is_selected(found["a"]) | context.is_selected(found["b"])]
        a, b, points, normals, impulses = (found[name] for name in ("a", "b", "point", "normal", "impulse"))
        is_dynamic = context.column("kind") == DYNAMIC
        carriers = np.where(is_dynamic.take(b), b, a).astype(np.intp)
        points = context.drawn_points(points, carriers)
        kept = context.strongest(points, impulses, SPACING, carriers, GROWTH)
        a, b, normals = a[kept], b[kept], normals[kept]
        claim_a, claim_b = (2 * context.is_selected(end) + is_dynamic[end] for end in (a, b))
        on_b = np.where(claim_a == claim_b, normals @ UP[: normals.shape[1]] > 0, claim_b > claim_a)
        context.shared["pushes"] = Pushes(
            points[kept],
            np.where(on_b[:, None], normals, -normals),
            impulses[kept],
            np.where(on_b, a, b),
            np.where(on_b, b, a),
            np.sqrt(impulses[kept] / impulses[kept].max(initial=1e-30)),
            len(impulses),
        )
    pushes: Pushes = context.shared["pushes"]
    return pushes


def _explain(context: GizmoContext, pushes: Pushes, starts: Floats, ends: Floats) -> None:
    def describe(index: int) -> str:
        pusher, pushed, impulse = (
            context.name(pushes.pushers[index]),
            context.name(pushes.pushed[index]),
            pushes.impulses[index],
        )
        return (
            f"{pusher} pushes {pushed} with {amount(impulse / context.world.dt, 'N')}\n"
            f"Normal {components(pushes.normals[index])}, impulse {amount(impulse, 'N·s')}"
        )

    context.explain("contact", starts, ends, describe)
