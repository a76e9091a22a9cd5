extends CharacterBody2D
## The hero of a platform game, who runs, jumps, climbs steps and pushes rigid bodies. Lengths are in pixels.

signal jumped

const BOUNCE_SPEED := 100.0  ## The speed below which a landing does not bounce, in px/s.
const MAX_PUSH := 30000.0  ## The most acceleration that the character gives another body, in px/s².

@export var is_played := true  ## Whether the keys steer. If not, set `run` and `is_jump_held` from a script.
@export var action_prefix := ""  ## What the names of the input actions start with, if there are several players.
@export var run_speed := 600.0
@export var time_to_speed := 0.12  ## The time from rest to `run_speed`, in seconds.
@export var air_control := 0.6  ## The fraction of the running acceleration that is available in the air.
@export var jump_height := 200.0
@export var time_to_apex := 0.4  ## The time to the top of a full jump, in seconds.
@export var short_jump := 0.35  ## The fraction of `jump_height` that a brief tap gives.
@export var coyote_time := 0.1  ## How long after leaving an edge a jump still works, in seconds.
@export var jump_buffer := 0.1  ## How long before landing a press still counts, in seconds.
@export var step_height := 30.0
@export var mass := 70.0  ## The mass with which the character pushes and weighs on rigid bodies, in kg.
@export var start_velocity := Vector2.ZERO

var run := 0.0  ## From -1 for left to 1 for right.
var is_jump_held := false

var _was_jump_held := false
var _is_rising := false
var _floor_speed := 0.0  # That of the last floor, which the character keeps in the air.
var _coyote_left := -1.0
var _buffer_left := -1.0


func _ready() -> void:
	velocity = start_velocity
	platform_on_leave = PLATFORM_ON_LEAVE_ADD_UPWARD_VELOCITY
	floor_snap_length = maxf(step_height, 1.0)
	PhysicsServer2D.body_set_param(get_rid(), PhysicsServer2D.BODY_PARAM_FRICTION, 0.0)  # Or it would drag its floor.


func _physics_process(dt: float) -> void:
	if is_played:
		run = Input.get_axis(action_prefix + "run_left", action_prefix + "run_right")
		is_jump_held = Input.is_action_pressed(action_prefix + "jump")
		if Input.is_action_pressed(action_prefix + "drop") and is_on_floor():
			_drop_through()
	var gravity := 2.0 * jump_height / (time_to_apex * time_to_apex)
	_coyote_left = coyote_time + dt / 2 if is_on_floor() else _coyote_left - dt
	_buffer_left = jump_buffer + dt / 2 if is_jump_held and not _was_jump_held else _buffer_left - dt
	_was_jump_held = is_jump_held
	if _coyote_left > 0.0 and _buffer_left > 0.0:
		velocity.y = -gravity * time_to_apex
		_is_rising = true
		_coyote_left = -1.0
		_buffer_left = -1.0
		jumped.emit()
	_is_rising = _is_rising and velocity.y < 0.0
	if _is_rising and not is_jump_held:
		gravity /= short_jump

	var is_grounded := is_on_floor() and velocity.y >= 0.0
	var acceleration := maxf(run_speed, 100.0) / maxf(time_to_speed, dt) * (1.0 if is_grounded else air_control)
	var drift := 0.0 if is_on_floor() else _floor_speed
	if is_grounded or (velocity.x - drift) * run <= run_speed * run * run:  # In the air, a greater speed is kept.
		velocity.x = move_toward(velocity.x, drift + run * run_speed, acceleration * dt)
	if is_grounded:
		_climb_step(velocity.x * dt)
	velocity.y += gravity * dt / 2  # With half the gravity on each side of the move, a jump has its exact height.
	var before := velocity
	var was_on_floor := is_on_floor()
	var pace := _pace() if is_grounded else 1.0
	velocity.x *= pace
	move_and_slide()
	velocity.x /= pace
	_touch_bodies(before, acceleration)
	if is_on_floor():  # On a floor, Godot's velocity is relative to that floor.
		_floor_speed = get_platform_velocity().x
		velocity.x -= 0.0 if was_on_floor else _floor_speed
	else:
		velocity.y += gravity * dt / 2


## Returns the factor on the level speed that keeps the speed along a slope. Godot slows a climb, and not a descent.
## Its own `floor_constant_speed` overshoots on a floor that gives way, such as a bridge.
func _pace() -> float:
	var normal := get_floor_normal()
	return 1.0 if not normal.y else -1.0 / normal.y if normal.x * velocity.x < 0.0 else -normal.y


## Lifts the character onto a step that is in the way of a move.
func _climb_step(distance: float) -> void:
	var hit := KinematicCollision2D.new()
	var ahead := Vector2(signf(distance) * maxf(absf(distance), 1.0), 0.0)
	if not distance or not test_move(global_transform, ahead, hit) or hit.get_angle() <= floor_max_angle:
		return
	var lift := Vector2(0.0, -step_height - 2.0 * safe_margin)
	if test_move(global_transform, lift) or test_move(global_transform.translated(lift), ahead):
		return
	if test_move(global_transform.translated(lift + ahead), -lift, hit) and hit.get_angle() <= floor_max_angle:
		global_position += lift + hit.get_travel() + ahead - Vector2(distance, 0.0)


## Pushes the rigid bodies that the last move met, and bounces off a bouncy floor. `before` is the move's velocity.
func _touch_bodies(before: Vector2, acceleration: float) -> void:
	var pushed := {}
	for index in get_slide_collision_count():
		var hit := get_slide_collision(index)
		var body := hit.get_collider()
		var is_floor := hit.get_angle() <= floor_max_angle
		if is_floor:  # A light floor rattles underfoot, and its speed must not be added to the character's.
			platform_floor_layers = 0 if body is RigidBody2D and body.mass < mass else 0xFFFFFFFF
		if body is RigidBody2D and not pushed.has(body):
			pushed[body] = true
			var force := (get_gravity() if is_floor else Vector2(run * acceleration, 0.0)) * mass
			var point: Vector2 = hit.get_position() if is_floor else Vector2(hit.get_position().x, body.global_position.y)
			if force.dot(hit.get_normal()) < 0.0 and (is_floor or body.linear_velocity.x * run < run_speed * run * run):
				body.apply_force(force.limit_length(body.mass * MAX_PUSH), point - body.global_position)
			if not is_floor:
				velocity.x = clampf(body.linear_velocity.x, minf(before.x, 0.0), maxf(before.x, 0.0))
		elif is_floor and body is StaticBody2D and before.y * body.get_meta("restitution", 0.0) > BOUNCE_SPEED:
			velocity.y = -before.y * body.get_meta("restitution")


## Moves the character just into a one-way platform that it stands on, which then no longer holds it.
func _drop_through() -> void:
	var depth := Vector2(0.0, 4.0)
	if not test_move(global_transform.translated(depth), Vector2.ZERO, null, safe_margin, true):
		global_position += depth
