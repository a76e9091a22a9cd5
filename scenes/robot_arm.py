import math

import numpy as np

from sandbox import Box, Canvas, Capsule, Circle, Polygon, Scene, Vec2, tunable

UPPER, LOWER = 1.0, 0.8  # The lengths of the two links, in metres.
UPPER_MASS, LOWER_MASS = 3.0, 1.5  # The masses of the two links, in kg.


class RobotArm(Scene):
    """A two-link arm whose controller reads a state and returns torques.

    Drag the target or the arm. Lower the damping until the arm overshoots, or raise its load.
    """

    stiffness = tunable(160.0, 5, 400, unit="N·m/rad")
    damping = tunable(26.0, 0, 40, unit="N·m·s")
    max_torque = tunable(120.0, 10, 400, unit="N·m")
    cancel_gravity = tunable(True)
    load = tunable(0.1, 0.01, 5, unit="kg")

    actions = ((-1, 1), (-1, 1))  # Each joint's torque, as a fraction of `max_torque`.

    def build(self) -> None:
        world = self.world
        base = Polygon([(-0.35, -0.6), (0.35, -0.6), (0.12, 0), (-0.12, 0)])
        world.add_body(base, Box(40, 9, center=(0, -5.1)), kind="static", collides_with=())
        self.upper = world.add_body(Capsule((0, 0), (UPPER, 0), 0.08), mass=UPPER_MASS, color="#6f9fd8")
        self.lower = world.add_body(
            Capsule((0, 0), (LOWER, 0), 0.06), position=(UPPER, 0), mass=LOWER_MASS, color="#79b8a0"
        )
        self.hand = world.add_body(Circle(0.09), position=(UPPER + LOWER, 0), color="#e6bc6d", collides_with=())
        self.shoulder = world.add_hinge(None, self.upper, (0, 0))
        self.elbow = world.add_hinge(self.upper, self.lower, (UPPER, 0))
        world.add_weld(self.lower, self.hand)
        self.target = world.add_body(Circle(0.15), sensor=True, gravity_scale=0, drag=30, color="#e0876a")
        self.move_target()
        self.torques, self.reached = np.zeros(2), 0
        self.camera.frame((-2.3, -0.9), (2.3, 2.2))

    def tune(self) -> None:
        self.hand.mass = self.load

    def move_target(self) -> None:
        self.target.position = Vec2(self.rng.uniform(0.9, 1.7), 0).rotated(self.rng.uniform(0.2, 2.9))
        self.hold = self.after(0.7)

    def observe(self) -> np.ndarray:
        """Return the two joint angles, their angular velocities, and the target's position."""
        rates = (self.upper.spin, self.lower.spin - self.upper.spin)
        return np.array([self.shoulder.angle, self.elbow.angle, *rates, *self.target.position])

    def control(self, state: np.ndarray) -> np.ndarray:
        """Find the joint angles that reach the target, and return the action that a PD controller takes for them."""
        angles, rates, (x, y) = state[:2], state[2:4], state[4:]
        bend = -math.acos(np.clip((x * x + y * y - UPPER**2 - LOWER**2) / (2 * UPPER * LOWER), -1, 1))
        wanted = (math.atan2(y, x) - math.atan2(LOWER * math.sin(bend), UPPER + LOWER * math.cos(bend)), bend)
        errors = (wanted - angles + math.pi) % math.tau - math.pi
        torques = (self.stiffness * errors - self.damping * rates) * (1, 0.25)  # The elbow moves less mass.
        if self.cancel_gravity:  # This cancels the weight of the two links, but not the weight of the load.
            forearm = LOWER_MASS * LOWER / 2 * math.cos(angles.sum())
            whole = forearm + (UPPER_MASS / 2 + LOWER_MASS) * UPPER * math.cos(angles[0])
            torques -= np.array([whole, forearm]) * self.world.gravity.y
        return np.asarray(np.clip(torques / self.max_torque, -1, 1))

    def act(self, action: np.ndarray) -> None:
        self.torques = action * self.max_torque
        self.upper.apply_torque(self.torques[0] - self.torques[1])
        self.lower.apply_torque(self.torques[1])

    def reward(self) -> float:
        return -(self.hand.position - self.target.position).length

    def update(self) -> None:
        if not self.has_agent:
            self.act(self.control(self.observe()))
        error = -self.reward()
        if error > 0.05 or (self.input.cursor - self.target.position).length < 0.15:
            self.hold = self.after(0.7)
        elif self.hold.done:
            self.reached += 1
            self.move_target()
        self.plot("Error, m", error)
        self.plot("Shoulder torque, N·m", self.torques[0])

    def draw(self, canvas: Canvas) -> None:
        canvas.text(f"Targets reached: {self.reached}", (16, 12), size=20, screen=True)
