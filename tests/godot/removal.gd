extends SceneTree
## Frees a project's bodies one by one, as a game might, and reloads its scene every so often.

var frames := 0


func _initialize() -> void:
	change_scene_to_file("res://main.tscn")


func _process(_delta: float) -> bool:
	frames += 1
	if frames % 40 == 0:
		reload_current_scene()
	elif current_scene:
		var bodies := current_scene.find_children("*", "RigidBody2D")
		if bodies:
			bodies[frames % bodies.size()].queue_free()
	return frames > 100
