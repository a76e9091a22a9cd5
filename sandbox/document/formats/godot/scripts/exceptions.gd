extends Node2D
## Keeps some bodies from colliding with each other, whatever their layers say.

@export var never_collide := []  ## Each item is a list of the paths of bodies that pass through each other.


func _ready() -> void:
	for paths: Array in never_collide:
		var bodies := []
		for path: NodePath in paths:
			var node := get_node_or_null(path)
			if node is PhysicsBody2D:  # A static body has a child for each further material.
				bodies.append_array([node] + node.find_children("*", "PhysicsBody2D", false))
		for index in bodies.size():
			for other in index:
				bodies[index].add_collision_exception_with(bodies[other])
