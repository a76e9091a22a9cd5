extends SceneTree
## Plays a project's scene, and writes down the pose of each of its nodes 60 times a second.
## The two arguments are the paths of the plan and of the result. `engine.py` writes the one and reads the other.

var plan: Dictionary
var main: Node
var poses := {}
var held := []
var ticks := 0


func _initialize() -> void:
	plan = JSON.parse_string(FileAccess.get_file_as_string(OS.get_cmdline_user_args()[0]))
	main = load(ProjectSettings.get_setting("application/run/main_scene")).instantiate()
	root.add_child(main)


func _physics_process(_dt: float) -> bool:
	var stride := Engine.physics_ticks_per_second / 60
	ticks += 1
	if (ticks - 1) % stride:
		return false
	var step := (ticks - 1) / stride
	for node in main.get_children():
		if node is Node2D:
			poses.get_or_add(node.name, []).append([node.position.x / 100, -node.position.y / 100, -node.rotation])
	if step < plan.keys.size():
		press(plan.keys[step])
		return false
	var result := {"poses": poses, "answers": plan.questions.map(answer)}
	FileAccess.open(OS.get_cmdline_user_args()[1], FileAccess.WRITE).store_string(JSON.stringify(result))
	return true


func press(keys: Array) -> void:
	for key: String in keys + held:
		if (key in keys) != (key in held):
			var event := InputEventKey.new()
			event.physical_keycode = OS.find_keycode_from_string(key)
			event.pressed = key in keys
			Input.parse_input_event(event)
	Input.flush_buffered_events()
	held = keys


func answer(question: String) -> Variant:
	var expression := Expression.new()
	expression.parse(question, ["ProjectSettings"])
	return expression.execute([ProjectSettings], main)
