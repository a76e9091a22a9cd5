extends AnimatableBody2D
## A kinematic body, which keeps its velocity and its spin whatever pushes on it.

@export var velocity := Vector2.ZERO  ## The velocity of the centre of mass, in px/s.
@export var spin := 0.0  ## Clockwise, in rad/s.
@export var center_of_mass := Vector2.ZERO  ## The point about which the body turns, in its own frame.


func _physics_process(dt: float) -> void:
	var center := transform * center_of_mass
	transform = transform.translated(-center).rotated(spin * dt).translated(center + velocity * dt).orthonormalized()
