"""Telling how a text file is encoded, since editors save UTF-8, UTF-16 or UTF-32, with or without a byte order mark."""

import json


def encoding_of(contents: bytes) -> str:
    """Return the name of the Unicode encoding that a file's first bytes suggest."""
    return json.detect_encoding(contents)  # This function is undocumented, but `json.loads` relies on it.
