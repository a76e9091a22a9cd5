import numpy as np

from sandbox import Box, Canvas, Capsule, Scene, tunable

RAIL = 3.0  # How far the cart can travel to each side, in metres.


class CartPole(Scene):
    """A cart balances a pole by feedback control.

    Drag the pole, or nudge it with Left and Right. With the controller off, those keys drive the cart.
    """

    controller = tunable(True)
    angle_gain = tunable(60.0, 0, 200, unit="N/rad")
    spin_gain = tunable(14.0, 0, 40, unit="N·s")
    position_gain = tunable(4.0, 0, 20, unit="N/m")
    speed_gain = tunable(6.0, 0, 20, unit="N·s/m")
    max_force = tunable(30.0, 2, 100, unit="N")
    pole_length = tunable(1.4, 0.5, 3, unit="m")

    actions = ((-1, 1),)  # The force on the cart, as a fraction of `max_force`.

    def build(self) -> None:
        world = self.world
        stops = [Box(0.1, 0.5, center=(side * (RAIL + 0.4), 0)) for side in (-1, 1)]
        world.add_body(Box(2 * RAIL + 0.8, 0.06), *stops, kind="static", collides_with=())
        self.cart = world.add_body(Box(0.7, 0.3), mass=1, color="#6f9fd8")
        world.add_slider(None, self.cart, (1, 0), limits=(-RAIL, RAIL))
        pole, tilt = Capsule((0, 0), (0, self.pole_length), 0.04), self.rng.choice((-1, 1)) * self.rng.uniform(0.1, 0.2)
        self.pole = world.add_body(pole, angle=tilt, mass=0.2, color="#e6bc6d")
        world.add_hinge(self.cart, self.pole, (0, 0))
        self.force, self.patience = 0.0, self.after(2)
        self.camera.frame((-3.8, -1.2), (3.8, self.pole_length + 0.8))

    def observe(self) -> np.ndarray:
        return np.array([self.cart.position.x, self.cart.velocity.x, self.pole.angle, self.pole.spin])

    def control(self, state: np.ndarray) -> np.ndarray:
        """Return the action that balances the pole. To go left, the cart first drives right to tip the pole left."""
        gains = np.array([self.position_gain, self.speed_gain, -self.angle_gain, -self.spin_gain])
        return np.array([gains @ state / self.max_force]).clip(-1, 1)

    def act(self, action: np.ndarray) -> None:
        self.force = action[0] * self.max_force
        self.cart.apply_force((self.force, 0))

    def reward(self) -> float:
        return 0.0 if self.finished() else 1.0

    def finished(self) -> bool:
        return abs(self.pole.angle) > 0.8

    def update(self) -> None:
        if self.controller and not self.has_agent:
            self.act(self.control(self.observe()) * (not self.finished()))
            self.pole.apply_torque(-0.15 * self.input.stick.x)
        elif not self.has_agent:
            self.act(np.array([0.3 * self.input.stick.x]))
        if not self.finished():
            self.patience = self.after(2)
        elif self.patience.done:
            self.restart()
        self.plot("Pole angle, rad", self.pole.angle)
        self.plot("Cart position, m", self.cart.position.x)

    def draw(self, canvas: Canvas) -> None:
        below = self.cart.position - (0, 0.3)
        canvas.line([below, below + (self.force / self.max_force, 0)], color="#e0876a", width=5)
