"""The methods of `World` for fields and swarms."""

from typing import Unpack

from numpy.typing import ArrayLike

from sandbox.jit import load_kernels
from sandbox.physics import fields
from sandbox.physics.base import checks
from sandbox.physics.base.vec2 import Point
from sandbox.physics.swarm.swarm import Swarm, SwarmOptions, add_swarm
from sandbox.physics.world.part import Part


class Forcing(Part):
    __slots__ = ()

    def add_field(self, field: fields.Force | fields.Function, *, region: fields.Region = None) -> fields.Field:
        """Add a `Wind`, `Drag`, `Attractor`, `Vortex` or `Water`, everywhere or for centres within a region.

        Or add a function from positions and velocities, each of shape (n, 2), to forces in newtons.
        """
        return fields.add_field(self._state, field, region)

    def explode(self, point: Point, radius: float, impulse: float | None = None, *, speed: float | None = None) -> None:
        """Throw things outwards, fading to nothing at `radius` metres: with `impulse` N·s each, or at `speed` m/s."""
        fields.explode(self._state, point, radius, impulse, speed)
        for swarm in self.swarms:
            strength = impulse / swarm.mass[:, None] if speed is None and impulse else speed or 0.0
            change = fields.blast(swarm.positions, point, radius) * strength
            swarm.velocities = (swarm.velocities + change).clip(*checks.COORDINATE[:2])

    def add_swarm(
        self,
        positions: ArrayLike = (),
        *,
        velocities: ArrayLike | None = None,
        mass: ArrayLike = 1.0,
        **options: Unpack[SwarmOptions],
    ) -> Swarm:
        """Add points by the million, which are moved by forces alone. `Swarm` describes the options.

        `positions` are in metres, `velocities` in m/s, and the `mass` of each in kg.
        """
        load_kernels(groups=[f"{self._state.dimensions}d", "swarm"])
        return add_swarm(self._state, positions, velocities, mass, options)

    @property
    def swarms(self) -> tuple[Swarm, ...]:
        """Every swarm, oldest first."""
        return tuple(Swarm(self._state, row) for row in self._state.swarms.living().tolist())
