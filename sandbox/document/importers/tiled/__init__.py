"""The reader of Tiled's maps, tilesets and templates. Start with `reader.py`."""
