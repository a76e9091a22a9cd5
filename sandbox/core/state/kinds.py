"""The kind that the user gave a body or a joint, which its `kind` field does not show while it is disabled."""

from sandbox.core.state.tables import Body, Joint
from sandbox.jit import inline


@inline
def body_kind(body: Body) -> int:
    """Return the kind that a body has when it is enabled."""
    return body.disabled_kind if body.disabled_kind else body.kind


@inline
def joint_kind(joint: Joint) -> int:
    """Return the kind that a joint has when both its bodies are enabled."""
    return joint.disabled_kind if joint.disabled_kind else joint.kind
