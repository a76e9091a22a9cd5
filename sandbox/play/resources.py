"""The folders of the bundled scenes and assets, in either a checkout or an installed package."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]

INSTALLED = (_PACKAGE / "_bundled").is_dir()
_ROOT = _PACKAGE / "_bundled" if INSTALLED else _PACKAGE.parent
SCENES = _ROOT / "scenes"
ASSETS = _ROOT / "assets"
