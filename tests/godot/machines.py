"""Small worlds that each try one thing which an export carries. Each has a body `b`, whose path is compared."""

from sandbox import Box, Capsule, Chain, Circle, Polygon

MACHINES = {}


def machine(build):
    MACHINES[build.__name__] = build
    return build


def add_floor(world, **options):
    return world.add_body(Box(200, 1), position=(0, -0.5), kind="static", **options)


def add_arm(scene, **options):
    """Add a bar whose origin is at its end, so that its centre of mass is not."""
    scene.b = scene.world.add_body(Box(2, 0.2, center=(1, 0)), position=(0, 3), mass=5, **options)
    return scene.b


@machine
def hinge(self):
    self.world.add_hinge(None, add_arm(self), (0, 3))


@machine
def hinge_limit(self):
    self.world.add_hinge(None, add_arm(self), (0, 3), limits=(-0.5, 1))


@machine
def limit_of_a_far_ball(self):
    self.b = self.world.add_body(Circle(0.05), position=(3, 3), mass=50)
    self.world.add_hinge(None, self.b, (0, 3), limits=(-0.3, 0))


@machine
def strong_motor(self):
    self.world.add_hinge(None, add_arm(self), (0, 3), motor_speed=3, max_torque=500)


@machine
def stalled_motor(self):
    self.world.add_hinge(None, add_arm(self, angle=-1.5), (0, 3), motor_speed=1, max_torque=30)


@machine
def hinge_friction(self):
    self.world.add_hinge(None, add_arm(self), (0, 3), max_torque=20)


@machine
def hinge_spring(self):
    self.world.add_hinge(None, add_arm(self), (0, 3), hertz=1, damping_ratio=0.1, rest=0.4)


@machine
def muscle(self):
    self.world.add_hinge(None, add_arm(self), (0, 3), hertz=20, damping_ratio=1, rest=0.5, max_spring_torque=35)


@machine
def two_motors(self):
    arm = add_arm(self)
    self.b = self.world.add_body(Box(2, 0.2), position=(3, 3), mass=20)
    self.world.add_hinge(None, arm, (0, 3), motor_speed=0.5)
    self.world.add_hinge(arm, self.b, (2, 3), motor_speed=-1, limits=(-1, 1))


@machine
def welded_beam(self):
    self.b = None
    for k in range(4):
        last, self.b = self.b, self.world.add_body(Box(1, 0.2), position=(k + 0.5, 3))
        self.world.add_weld(last, self.b, (k, 3))


@machine
def flexing_weld(self):
    self.world.add_weld(None, add_arm(self), (0, 3), hertz=2, damping_ratio=0.2)


@machine
def slider(self):
    self.world.add_slider(None, add_arm(self, angle=0.3), (1, -1), limits=(-1, 2))


@machine
def lift(self):
    self.world.add_slider(None, add_arm(self), (0, 1), motor_speed=1, max_force=2000, limits=(0, 2))
    self.b = self.world.add_body(Box(0.5, 0.5), position=(1, 3.35), mass=100)


@machine
def slider_on_a_turning_arm(self):
    self.world.add_hinge(None, arm := add_arm(self), (0, 3), motor_speed=2)
    self.b = self.world.add_body(Box(0.3, 0.3), position=(1, 3), mass=1)
    self.world.add_slider(arm, self.b, (1, 0), stiffness=60, damping=2)


@machine
def car(self):
    add_floor(self.world)
    self.b = self.world.add_body(Box(3, 0.5), position=(0, 1), mass=800)
    for x in (-1, 1):
        wheel = self.world.add_body(Circle(0.4), position=(x, 0.4), mass=20)
        self.world.add_wheel(self.b, wheel, hertz=2, motor_speed=-5, max_torque=300)


@machine
def car_on_light_wheels(self):
    add_floor(self.world)
    self.b = self.world.add_body(Box(3, 0.5), position=(0, 1.5), mass=100)
    for x in (-1, 1):
        wheel = self.world.add_body(Circle(0.4), position=(x, 0.9), mass=1)
        self.world.add_wheel(self.b, wheel, hertz=1, limits=(-0.1, 0.1), motor_speed=-3, max_torque=30)


@machine
def gears(self):
    small = self.world.add_body(Circle(0.5), position=(-2, 3), mass=2)
    self.world.add_hinge(None, small, (-2, 3), motor_speed=6, max_torque=100)
    self.world.add_hinge(None, add_arm(self), (0, 3))
    self.world.add_gear(small, self.b, -0.25)


@machine
def rod(self):
    self.b = self.world.add_body(Circle(0.2), position=(1, 1))
    self.world.add_rod(None, self.b, anchor_a=(0, 3))


@machine
def string(self):
    self.b = self.world.add_body(Circle(0.2), position=(0.5, 3))
    self.world.add_rod(None, self.b, anchor_a=(0, 3), limits=(0, 2))


@machine
def rods_with_a_heavy_end(self):
    self.b = None
    for k, mass in enumerate((1, 1, 1, 20), 1):
        last, self.b = self.b, self.world.add_body(Circle(0.1), position=(0.1 * k, 5 - k), mass=mass)
        self.world.add_rod(last, self.b, anchor_a=(0.1 * k - 0.1, 6 - k))


@machine
def winch(self):
    self.b = self.world.add_body(Box(1, 1), mass=30)
    self.world.add_rod(None, self.b, anchor_a=(0, 5), limits=(3, 5), motor_speed=-1, max_force=500)


@machine
def spring(self):
    self.b = self.world.add_body(Circle(0.2), position=(0, 1), mass=2)
    self.world.add_spring(None, self.b, anchor_a=(0, 3), stiffness=40, damping=0)


@machine
def pulley(self):
    add_floor(self.world)
    self.b, other = (self.world.add_body(Box(0.5, 0.5), position=(x, 2), mass=x) for x in (2, 5))
    self.world.add_pulley(self.b, other, (2, 9), (5, 9), 2)


@machine
def weak_hinge(self):
    add_floor(self.world)
    self.b = self.world.add_body(Box(0.5, 0.5), position=(0, 3), mass=10)
    self.world.add_hinge(None, self.b, (0, 3.2), break_force=80)


@machine
def hinge_that_holds(self):
    self.world.add_hinge(None, add_arm(self), (0, 3), break_force=150)


@machine
def rope(self):
    self.b = self.world.add_body(Box(0.5, 0.5), position=(1, 0), mass=20, fixed_rotation=True)
    self.world.add_rope([(0, 4), (1, 0.25)], end=self.b)


@machine
def elastic_rope(self):
    self.b = self.world.add_body(Box(0.5, 0.5), mass=5, drag=2)
    self.world.add_rope([(0, 4), (0, 0.25)], end=self.b, stiffness=100)


@machine
def bouncing_ball(self):
    add_floor(self.world, restitution=0.3)
    self.b = self.world.add_body(Circle(0.2), position=(0, 3), restitution=0.7)


@machine
def bullet(self):
    self.world.add_body(Box(0.05, 4), position=(5, 0), kind="static")
    self.b = self.world.add_body(Circle(0.05), velocity=(200, 0), gravity_scale=0)


@machine
def rolling_on_a_chain(self):
    self.world.add_body(Chain([(-1, 2.2), (4, 1.2), (20, 0)]), kind="static")
    self.b = self.world.add_body(Circle(0.3), position=(0, 2.31))


@machine
def toppling_shapes(self):
    add_floor(self.world)
    shapes = Polygon([(0, 0), (2, 0), (2, 0.3), (0.3, 0.3), (0.3, 1), (0, 1)]), Capsule((2, 0.1), (3, 0.6), 0.2)
    self.b = self.world.add_body(*shapes, Box(1, 0.4, center=(-0.4, 1), radius=0.1), position=(0, 0.4), angle=0.2)


@machine
def conveyor(self):
    add_floor(self.world, surface_speed=1.5)
    self.b = self.world.add_body(Box(1, 0.5), position=(0, 0.25))


@machine
def moving_platform(self):
    self.world.add_body(Box(6, 0.5), kind="kinematic", velocity=(1, 0.3))
    self.b = self.world.add_body(Box(1, 0.5), position=(0, 0.5))


@machine
def one_way_ledge(self):
    self.world.add_body(Capsule((-2, 2), (2, 2), 0.1), kind="static", one_way=True)
    self.b = self.world.add_body(Box(0.5, 0.5), velocity=(0, 8))


@machine
def drag_and_tilted_gravity(self):
    self.world.gravity = (2, -3)
    self.b = self.world.add_body(Box(1, 1), velocity=(-5, 5), spin=6, drag=1.5, angular_drag=2, gravity_scale=0.5)


@machine
def puck(self):
    self.world.gravity = (0, 0)
    self.b = self.world.add_body(Circle(0.2), velocity=(3, 1), spin=8, ground_friction=0.2)


@machine
def falling_through_what_it_ignores(self):
    add_floor(self.world)
    self.b = self.world.add_body(Box(0.5, 0.5), position=(0, 6), layer="ghost", collides_with={"default", "a"}, group=4)
    options = {"layer": "b"}, {"layer": "a", "collides_with": {"a"}}, {"group": 4}, {"sensor": True}, {"enabled": False}
    for height, own in enumerate((*options, {})):
        ledge = self.world.add_body(Box(2, 0.1), position=(0, 5 - 0.8 * height), kind="static", **own)
    self.world.ignore(ledge, self.b)


@machine
def rope_with_a_heavy_load(self):
    self.b = self.world.add_body(Box(0.5, 0.5), position=(1, 1), mass=500, fixed_rotation=True)
    self.world.add_rope([(0, 4), (1, 1.25)], length=3.5, end=self.b)


@machine
def plank_on_two_ropes(self):
    for x in (-1, 1):
        self.world.add_rope([(x, 3), (x + 0.1, 1.5), (x, 0)], end=self.b if x > 0 else add_plank(self))
    self.world.add_body(Box(0.5, 0.5), position=(0, 1), mass=50)


def add_plank(scene):
    scene.b = scene.world.add_body(Box(2.4, 0.2), position=(0, -0.1), mass=10)
    return scene.b


@machine
def load_on_a_washing_line(self):
    line = self.world.add_rope([(-3, 3), (3, 3)], length=6.5)
    self.b = self.world.add_body(Box(0.4, 0.4), position=line[16].position - (0, 0.5), mass=10, drag=1)
    self.world.add_hinge(line[16], self.b, line[16].position)


@machine
def ball_in_a_sling(self):
    self.world.add_rope([(-2, 3), (2, 3)], length=5)
    self.b = self.world.add_body(Circle(0.4), position=(0, 2.4), mass=5, drag=1)


@machine
def rods_with_a_very_heavy_end(self):
    rods_with_a_heavy_end(self)
    self.b.mass = 200
