"""The reader of SVG drawings. Start with `reader.py`."""
