extends Node2D
## A joint between two bodies, with the limits, the motor and the spring that Godot's 2D joints lack.
##
## Godot's own pins and grooves hold the bodies together, because Godot solves those along with the contacts. This script
## adds what acts on the joint's free coordinate: its angle, its travel along an axis, or its length. Each such
## constraint is a row, which is solved by sequential impulses just before Godot's step.
##
## Lengths are in pixels and angles are clockwise, so a force is in kg px/s² and a torque is in kg px²/s².

signal broke

enum Type { HINGE, WELD, SLIDER, WHEEL, GEAR, ROD, SPRING, PULLEY }

const ITERATIONS := 4
const BIAS := 0.1  ## The fraction of its error that a row corrects in a step.
const TRUST := 0.8  ## The share of the last step's impulses that is expected again. Above 1 - BIAS, a heavy load shakes.
const GROOVE := 100000.0  ## Half the length of a groove, whose ends must never be reached.

@export var type := Type.HINGE
@export_node_path("PhysicsBody2D") var node_a: NodePath
@export_node_path("PhysicsBody2D") var node_b: NodePath
@export var anchor_a := Vector2.ZERO  ## In the frame of body A.
@export var anchor_b := Vector2.ZERO  ## In the frame of body B.
@export var axis := Vector2.UP  ## The direction in which a slider or a wheel travels, in the frame of body A.
@export var angle := 0.0  ## The present angle of B, less `ratio` times that of A. It counts whole turns.
@export var ratio := 1.0  ## The ratio of a gear or a pulley.
@export var over_a := Vector2.ZERO  ## The place of a pulley's wheel on the side of A, in the frame of this node's parent.
@export var over_b := Vector2.ZERO  ## The place of the other wheel.
@export var collide := false  ## Whether the two bodies collide with each other.
@export var break_force := INF  ## Set this before the scene starts, as only a joint that may break measures its force.
@export_group("Limits")
@export var lower := -INF
@export var upper := INF
@export_group("Motor")
@export var motor_speed := 0.0
@export var max_motor_force := 0.0  ## For a hinge or a wheel, this is a torque.
@export var key_motors := {}  ## For each input action, a Vector2 of the speed and the maximum while that is held.
@export_group("Spring")
@export var stiffness := 0.0
@export var damping := 0.0
@export var rest := 0.0
@export var max_spring_force := INF
@export var pulls_only := false
@export_group("Looks")
@export var color := Color.GRAY
@export var line_width := 2.0

static var _joints := []
static var _bodies := {}
static var _solved_frame := -1

var _a: Body
var _b: Body
var _rows := {}  # Each row is kept by its name, so that it starts from its last impulse.
var _active: Array[Row] = []
var _held: Array[Row] = []
var _godot_joints: Array[RID] = []
var _force := 0.0
var _lag := 0.0  # How far the motor is behind.
var _last_speed := 0.0
var _dt := 0.0


## A body as the rows see it. Each Vector3 has x, y and then rotation.
class Body:
	var node: PhysicsBody2D
	var state: PhysicsDirectBodyState2D
	var center: Vector2
	var inverse_mass: Vector3
	var velocity: Vector3  # What the body is expected to have after Godot's step.
	var given := Vector3.INF  # What the body really has.
	var change: Vector3  # What the rows add.
	var turn := 0.0  # The angle through which the last step turned the body.
	var _rotation: float
	var _last_gain: Vector3

	func _init(body: PhysicsBody2D) -> void:
		node = body
		_rotation = body.global_rotation
		if body is RigidBody2D:
			body.can_sleep = false

	func read() -> void:
		state = PhysicsServer2D.body_get_direct_state(node.get_rid())
		center = state.transform.origin + state.center_of_mass
		turn = angle_difference(_rotation, state.transform.get_rotation())
		_rotation = state.transform.get_rotation()
		var now := Vector3(state.linear_velocity.x, state.linear_velocity.y, state.angular_velocity)
		# Gravity and steady contacts will act as in the last step. A blow will not, so the smaller of two gains is used.
		var gain := now - given if given.is_finite() else Vector3.ZERO
		velocity = now + TRUST * gain.clamp(_last_gain.min(Vector3.ZERO), _last_gain.max(Vector3.ZERO))
		_last_gain = gain
		given = now
		change = Vector3.ZERO
		inverse_mass = Vector3.ZERO
		if node is RigidBody2D and not node.freeze:
			var turning: float = 1.0 / node.inertia if node.inertia else state.inverse_inertia
			inverse_mass = Vector3(1.0 / node.mass, 1.0 / node.mass, 0.0 if node.lock_rotation else turning)

	func write() -> void:
		if change:
			given += change
			state.linear_velocity = Vector2(given.x, given.y)
			state.angular_velocity = given.z

	## Returns the Jacobian of the speed of a point of the body along a direction.
	func jacobian(point: Vector2, direction: Vector2) -> Vector3:
		return Vector3(direction.x, direction.y, (point - center).cross(direction))


## One constraint, which drives `ja · velocity of A + jb · velocity of B` to `target` with a bounded impulse.
class Row:
	var a: Body
	var b: Body
	var ja: Vector3
	var jb: Vector3
	var target: float
	var softness: float
	var least: float
	var most: float
	var inverse_mass: float
	var impulse := 0.0
	var is_godots := false  # Godot applies this row. It is solved here only so that the other rows allow for it.

	func solve() -> void:
		var error := target - ja.dot(a.velocity) - jb.dot(b.velocity) - softness * impulse
		var added := clampf(impulse + error / (inverse_mass + softness), least, most) - impulse
		impulse += added
		a.velocity += ja * a.inverse_mass * added
		b.velocity += jb * b.inverse_mass * added


func _ready() -> void:
	_a = _body_of(get_node(node_a))
	_b = _body_of(get_node(node_b))
	_joints.append(self)
	if not collide:
		_a.node.add_collision_exception_with(_b.node)
	if break_force == INF:
		_add_godot_joints()


func _exit_tree() -> void:
	_joints.erase(self)
	for joint in _godot_joints:
		PhysicsServer2D.free_rid(joint)
	_godot_joints.clear()
	if not collide and is_instance_valid(_a.node) and is_instance_valid(_b.node):
		_a.node.remove_collision_exception_with(_b.node)
	request_ready()


func _physics_process(dt: float) -> void:
	if _solved_frame == Engine.get_physics_frames():
		return  # The first joint to get here solves them all together.
	_solved_frame = Engine.get_physics_frames()
	for body: Body in _bodies.values():
		if is_instance_valid(body.node) and body.node.is_inside_tree() and body.node.can_process():
			body.read()
		else:
			body.state = null
			_bodies.erase(_bodies.find_key(body))
	var rows: Array[Row] = []
	for joint in _joints:
		rows.append_array(joint._prepare(dt))
	for iteration in ITERATIONS:
		for row in rows:
			row.solve()
	for joint in _joints:
		joint._finish()
	for body: Body in _bodies.values():
		body.write()


func _process(_delta: float) -> void:
	if type >= Type.ROD:
		queue_redraw()


func _draw() -> void:
	if type >= Type.ROD and is_instance_valid(_a.node) and is_instance_valid(_b.node):
		var points := [_a.node.to_global(anchor_a), _b.node.to_global(anchor_b)]
		if type == Type.PULLEY:
			points = [points[0], get_parent().to_global(over_a), get_parent().to_global(over_b), points[1]]
		draw_polyline(PackedVector2Array(points.map(to_local)), color, line_width, true)


static func _body_of(node: PhysicsBody2D) -> Body:
	if not _bodies.has(node.get_instance_id()):
		_bodies[node.get_instance_id()] = Body.new(node)
	return _bodies[node.get_instance_id()]


## Adds a pin for a hinge and a groove for a wheel. A second pin makes a weld, and a second groove makes a slider.
func _add_godot_joints() -> void:
	var base := _a.node
	var rider := _b.node
	var point := rider.to_global(anchor_b)
	var along := base.global_transform.basis_xform(axis).normalized()
	if type == Type.SLIDER:  # Godot's groove is exact only on a line through the lighter body's centre of mass.
		if base is RigidBody2D and not (rider is RigidBody2D and rider.mass <= base.mass):
			base = _b.node
			rider = _a.node
		point = rider.to_global(rider.center_of_mass)
	var points := [point]
	if type == Type.SLIDER or (type == Type.WELD and not stiffness):
		var lever := maxf(_reach(base, point), _reach(rider, point))
		points = [point - along * lever, point + along * lever]
	for place: Vector2 in points if type <= Type.WHEEL else []:
		var joint := PhysicsServer2D.joint_create()
		if type <= Type.WELD:
			PhysicsServer2D.joint_make_pin(joint, place, base.get_rid(), rider.get_rid())
		else:
			var half := along * GROOVE
			PhysicsServer2D.joint_make_groove(joint, place - half, place + half, place, base.get_rid(), rider.get_rid())
		_godot_joints.append(joint)


## Returns a body's radius of gyration about a point. Two pins or grooves that far from the point converge fastest.
static func _reach(node: PhysicsBody2D, point: Vector2) -> float:
	if node is RigidBody2D:
		return sqrt(node.inertia / node.mass + node.to_global(node.center_of_mass).distance_squared_to(point) + 1.0)
	return 1.0


## Returns the joint's rows for this step.
func _prepare(dt: float) -> Array[Row]:
	_dt = dt
	_active.clear()
	_held.clear()
	if not (_a.state and _b.state):
		queue_free()
		return _active
	angle += _b.turn - ratio * _a.turn
	var start := _a.state.transform * anchor_a
	var end := _b.state.transform * anchor_b
	var turn_a := Vector3(0, 0, -ratio)
	var turn_b := Vector3(0, 0, 1)
	match type:
		Type.HINGE, Type.WELD:
			for direction: Vector2 in [Vector2.RIGHT, Vector2.DOWN]:
				_hold(_a.jacobian(start, -direction), _b.jacobian(end, direction), (end - start).dot(direction))
			if type == Type.WELD and not stiffness:
				_hold(turn_a, turn_b, angle)
			else:
				_restrain(turn_a, turn_b, angle)
		Type.SLIDER, Type.WHEEL:
			var along := _a.state.transform.basis_xform(axis).normalized()
			var across := along.orthogonal()
			_hold(_a.jacobian(end, -across), _b.jacobian(end, across), (end - start).dot(across))
			if type == Type.SLIDER:
				_hold(turn_a, turn_b, angle)
			else:
				_drive(turn_a, turn_b, INF, INF)
			_restrain(_a.jacobian(end, -along), _b.jacobian(end, along), (end - start).dot(along))
		Type.GEAR:
			_hold(turn_a, turn_b, angle)
		Type.ROD, Type.SPRING:
			var along := start.direction_to(end)
			_restrain(_a.jacobian(start, -along), _b.jacobian(end, along), start.distance_to(end))
		Type.PULLEY:
			var rope_a: Vector2 = start - get_parent().to_global(over_a)
			var rope_b: Vector2 = end - get_parent().to_global(over_b)
			var ja := _a.jacobian(start, rope_a.normalized())
			var jb := _b.jacobian(end, rope_b.normalized() * ratio)
			_restrain(ja, jb, rope_a.length() + ratio * rope_b.length())
			# Each body stops short of its wheel, where the rope would have no direction.
			_limit(&"wheel_a", ja, Vector3.ZERO, rope_a.length() - 0.02 * upper)
			_limit(&"wheel_b", Vector3.ZERO, jb, ratio * rope_b.length() - 0.02 * upper)
	return _active


## Hands the rows' impulses to the bodies, and breaks the joint if they are too large.
func _finish() -> void:
	var on_b := Vector3.ZERO
	for row in _active:
		if not row.is_godots:
			_a.change += row.ja * _a.inverse_mass * row.impulse
			_b.change += row.jb * _b.inverse_mass * row.impulse
			on_b += row.jb * row.impulse
	var force := (absf(on_b.z) if type == Type.GEAR else Vector2(on_b.x, on_b.y).length()) / _dt
	_force = lerpf(_force, force, minf(60.0 * _dt, 1.0))  # The mean over about a frame.
	if _force > break_force and not is_queued_for_deletion():
		broke.emit()
		queue_free()


## Adds a row that keeps `error` at zero.
func _hold(ja: Vector3, jb: Vector3, error: float) -> void:
	var is_godots := not _godot_joints.is_empty()
	var row := _add_row(_held.size(), ja, jb, 0.0 if is_godots else -BIAS * error / _dt, -INF, INF, is_godots)
	if row:
		_held.append(row)


## Adds the row of the motor, whose settings are the mean of those of the held keys. It stops at the end of its room.
func _drive(ja: Vector3, jb: Vector3, room_below: float, room_above: float) -> void:
	var motor := Vector2(motor_speed, max_motor_force)
	var held := 0
	for action: String in key_motors:
		if Input.is_action_pressed(action):
			motor = motor + key_motors[action] if held else key_motors[action]
			held += 1
	motor /= maxi(held, 1)
	var most := motor.y * _dt
	# A load that the rows cannot see slows the motor. The motor makes up for that, unless it is giving all that it has.
	var has_reserve: bool = _rows.has(&"motor") and absf(_rows[&"motor"].impulse) < minf(most, _rows[&"motor"].most)
	_lag = _lag + (_last_speed - ja.dot(_a.given) - jb.dot(_b.given)) * _dt if has_reserve else 0.0
	_lag = clampf(_lag, -maxf(room_below, 0.0), maxf(room_above, 0.0))
	_last_speed = clampf(motor.x, -maxf(room_below, 0.0) / _dt, maxf(room_above, 0.0) / _dt)
	if most:
		_add_row(&"motor", ja, jb, _last_speed + BIAS * _lag / _dt, -most, most)


## Adds the rows of the motor, the spring and the limits, for a coordinate that has the given value.
func _restrain(ja: Vector3, jb: Vector3, value: float) -> void:
	if lower == upper:
		_hold(ja, jb, value - lower)
		return
	if type != Type.WHEEL:
		_drive(ja, jb, value - lower, upper - value)
	var most := 0.0 if pulls_only and value < rest else max_spring_force * _dt
	var spring := _add_row(&"spring", ja, jb, 0.0, -most, 0.0 if pulls_only else most) if stiffness or damping else null
	if spring:
		# A stiff spring is stable only if it is integrated implicitly. That loses energy, so a soft spring is spared it.
		var drag := damping + stiffness * _dt * clampf(4.0 * stiffness * _dt * _dt * spring.inverse_mass, 0.001, 1.0)
		spring.softness = 1.0 / (drag * _dt)
		spring.target = (rest - value) * stiffness / drag
	_limit(&"lower", ja, jb, value - lower)
	_limit(&"upper", -ja, -jb, upper - value)


## Adds a row that lets a gap close within the step, but no further.
func _limit(key: StringName, ja: Vector3, jb: Vector3, gap: float) -> void:
	if gap < INF:
		_add_row(key, ja, jb, -gap * (1.0 if gap > 0.0 else BIAS) / _dt, 0.0, INF)


## Adds a row and applies its last impulse again. Returns null if the row can move neither body.
func _add_row(key: Variant, ja: Vector3, jb: Vector3, target: float, least: float, most: float, is_godots := false) -> Row:
	for held in _held:  # Without the part that would strain the joint, one pass solves all of a joint's rows exactly.
		var share := (ja.dot(held.ja * _a.inverse_mass) + jb.dot(held.jb * _b.inverse_mass)) / held.inverse_mass
		ja -= held.ja * share
		jb -= held.jb * share
		target -= held.target * share
	if not _rows.has(key):
		_rows[key] = Row.new()
	var row: Row = _rows[key]
	row.inverse_mass = ja.dot(ja * _a.inverse_mass) + jb.dot(jb * _b.inverse_mass)
	if row.inverse_mass < 1e-20:
		return null
	row.a = _a
	row.b = _b
	row.ja = ja
	row.jb = jb
	row.target = target
	row.least = least
	row.most = most
	row.is_godots = is_godots
	row.impulse = 0.0 if is_godots else clampf(TRUST * row.impulse, least, most)
	_a.velocity += ja * _a.inverse_mass * row.impulse
	_b.velocity += jb * _b.inverse_mass * row.impulse
	_active.append(row)
	return row
