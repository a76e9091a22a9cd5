"""The window: its loop, its menu, and the controls around a running scene."""

import sandbox.render  # noqa: F401 (it quiets pygame's greeting, so it has to come first)
