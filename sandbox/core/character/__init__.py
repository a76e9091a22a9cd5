"""The controller of a platform game's character. It runs between steps, and is compiled when a world first needs it.

A character is an ordinary dynamic box without friction, which the controller steers before each step. The solver still
handles all collisions, so the character pushes other bodies, weighs on them and is pushed by them.

`ground` finds what the character stands on, `move_planning` makes it follow bends and steps, and `steering` turns the
player's keys into a velocity and a force. All three work on `state.steering`, which is a draft of one character. So
steering that runs out of room can simply start again.

A riser is the steep face of a step, and a tread is the walkable ground above or below a riser.
"""

from sandbox.jit import configure

configure(__name__, "2d", "character")
