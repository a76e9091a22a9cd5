"""The interactive app: the main loop, the scene menu, and the interface around a running scene."""

import sandbox.render  # noqa: F401 (This import must come first, because it silences pygame's greeting.)
