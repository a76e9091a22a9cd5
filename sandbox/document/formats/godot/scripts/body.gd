extends RigidBody2D
## A rigid body with a thruster, or with friction against the floor of a world that is seen from above.

@export var thrust := Vector2.ZERO  ## The force at the centre of mass, in the body's own frame, in kg px/s².
@export var thrust_action := ""  ## The input action that fires the thruster.
@export var ground_deceleration := 0.0  ## How fast the floor slows the body, in px/s².


func _physics_process(_dt: float) -> void:
	if thrust_action and Input.is_action_pressed(thrust_action):
		apply_central_force(thrust.rotated(global_rotation))


func _integrate_forces(state: PhysicsDirectBodyState2D) -> void:
	if ground_deceleration:
		var loss := ground_deceleration * state.step
		state.linear_velocity = state.linear_velocity.move_toward(Vector2.ZERO, loss)
		# The friction brakes the spin as if it all acted at the radius of gyration.
		state.angular_velocity = move_toward(state.angular_velocity, 0.0, loss * sqrt(mass * state.inverse_inertia))
