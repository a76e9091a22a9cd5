@tool
extends Sprite2D
## A sprite that finds its picture even if the editor has never opened the project, and so has imported nothing.
## Once the editor has saved the scene, the sprite has a texture of its own, and no longer needs this script.

@export_file("*.png") var file := ""

static var _textures := {}


func _ready() -> void:
	if not texture:
		texture = picture_in(file)


static func picture_in(path: String) -> Texture2D:
	if ResourceLoader.exists(path):
		return load(path)
	if not _textures.has(path) and not Engine.is_editor_hint():
		var image := Image.new()
		image.load_png_from_buffer(FileAccess.get_file_as_bytes(path))
		image.fix_alpha_edges()
		image.generate_mipmaps()
		_textures[path] = ImageTexture.create_from_image(image)
	return _textures.get(path)
