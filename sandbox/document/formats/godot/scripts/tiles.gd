@tool
extends Node2D
## Draws the tiles of one layer of a map, which may be of any size and lie anywhere.

const Sprite := preload("sprite.gd")
const BATCH := 1024  ## The tiles in one canvas item. Godot skips an item that is out of view.

@export_file("*.png") var file := ""
@export var looks := []  ## Each has a `region` of the file, a `size`, an `angle` and an `opacity`.
@export var centers := PackedVector2Array()
@export var indices := PackedInt32Array()  ## For each tile, an index into `looks`.
@export var parallax := Vector2.ONE  ## The fraction of the camera's motion by which the layer scrolls.
@export var parallax_origin := Vector2.ZERO  ## With the camera centred here, parallax shifts nothing.

var _texture: Texture2D


func _ready() -> void:
	_texture = Sprite.picture_in(file)
	set_process(parallax != Vector2.ONE and not Engine.is_editor_hint())
	for first in range(0, centers.size() if _texture else 0, BATCH):
		var batch := Node2D.new()
		batch.draw.connect(_draw_batch.bind(batch, first))
		add_child(batch, false, INTERNAL_MODE_FRONT)


func _process(_delta: float) -> void:
	var camera := get_viewport().get_camera_2d()
	if camera:
		position = (camera.get_screen_center_position() - parallax_origin) * (Vector2.ONE - parallax)


func _draw_batch(batch: Node2D, first: int) -> void:
	for index in range(first, mini(first + BATCH, centers.size())):
		var look: Dictionary = looks[indices[index]]
		batch.draw_set_transform(centers[index], look.angle, look.size)
		batch.draw_texture_rect_region(_texture, Rect2(-0.5, -0.5, 1, 1), look.region, Color(1, 1, 1, look.opacity))
