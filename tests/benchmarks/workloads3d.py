"""The 3D workloads, described without any engine, and the three engines that run them.

Units are SI, y is up, and each engine takes 60 steps a second on one thread, with sleep off. A config is `us`
(8 substeps), `b3` (Box3D, from robox3d; 4 substeps) or `rp` (rapier3d; 4 substeps). An engine's `read` gives a row for
each body: its position, its quaternion (x, y, z, w), its velocity and its spin, in the world's axes.
"""

import math
import time
import weakref
from collections import namedtuple

import numpy as np

import sandbox

FRAME, ZERO, UPRIGHT, X, Z = 1 / 60, (0, 0, 0), (0, 0, 0, 1), (1, 0, 0), (0, 0, 1)
# A shape is a name and its arguments: box (full sizes), sphere, capsule (a, b, radius), hull or mesh.
Body = namedtuple(
    "Body", "pos shape kind turn vel spin density bullet", defaults=("dynamic", UPRIGHT, ZERO, ZERO, 1000.0, False)
)  # Only the peers are told of bullets.
# A ball joint has a cone (a half angle) and limits on its twist. Joined bodies start upright and do not collide.
Joint = namedtuple("Joint", "kind a b anchor axis cone limits", defaults=(X, None, None))


class Scene:
    def __init__(self, friction=0.6, gravity=10.0, floor=True, pit=0.0):
        """The floor's top is y = 0. Walls 30 m high stand around a square of side `pit`."""
        self.friction, self.gravity, self.bodies, self.joints = friction, (0, -gravity, 0), [], []
        if floor:
            self.add((0, -1, 0), "box", 100, 2, 100, kind="static")
        for x, z in ((1, 0), (-1, 0), (0, 1), (0, -1)) if pit else ():
            size = (1, 30, pit + 2) if x else (pit + 2, 30, 1)
            self.add((x * (pit + 1) / 2, 15, z * (pit + 1) / 2), "box", *size, kind="static")

    def add(self, pos, *shape, **options):
        self.bodies.append(Body(tuple(map(float, pos)), shape, **options))
        return len(self.bodies) - 1

    def arms(self, joint):
        return [tuple(np.subtract(joint.anchor, self.bodies[end].pos).tolist()) for end in (joint.a, joint.b)]


def rotate(turn, vector):
    return vector + 2 * np.cross(turn[..., :3], np.cross(turn[..., :3], vector) + turn[..., 3:] * vector)


def unit(*vector):
    return tuple(np.divide(vector, np.linalg.norm(vector)).tolist())


def aim(start, end):
    return unit(*np.cross(start, unit(*end)), 1 + np.dot(start, unit(*end)))  # the shortest turn between them


class Box3D:
    def __init__(self, scene, substeps=4):
        from robox3d._ffi import ffi, lib, shim  # The bare C interface, as the package's classes are for robots.

        def filled(struct, **values):
            for name, value in values.items():
                setattr(struct, name, value)
            return ffi.addressof(struct)

        setup, bodies = lib.b3DefaultWorldDef(), []
        world = lib.b3CreateWorld(filled(setup, gravity=scene.gravity, enableSleep=False, workerCount=1))
        for spec in scene.bodies:
            setup, stuff, (form, *p) = lib.b3DefaultBodyDef(), lib.b3DefaultShapeDef(), spec.shape
            bodies.append(
                lib.b3CreateBody(
                    world,
                    filled(
                        setup,
                        type=getattr(lib, f"b3_{spec.kind}Body"),
                        position=spec.pos,
                        isBullet=spec.bullet,
                        rotation=(spec.turn[:3], spec.turn[3]),
                        linearVelocity=spec.vel,
                        angularVelocity=spec.spin,
                    ),
                )
            )
            stuff.baseMaterial.friction, on = scene.friction, (bodies[-1], filled(stuff, density=spec.density))
            if form == "box":
                box = lib.b3MakeBoxHull(*(side / 2 for side in p))
                lib.b3CreateHullShape(*on, ffi.addressof(box, "base"))
            elif form == "hull":
                lib.b3CreateHullShape(*on, lib.b3CreateHull(p[0], len(p[0]), len(p[0])))
            elif form == "mesh":
                points, corners = ffi.new("b3Vec3[]", p[0]), ffi.new("int32_t[]", np.ravel(p[1]).tolist())
                mesh = {"vertices": points, "indices": corners, "vertexCount": len(p[0]), "triangleCount": len(p[1])}
                lib.b3CreateMeshShape(*on, lib.b3CreateMesh([mesh | {"identifyEdges": True}], ffi.NULL, 0), (1, 1, 1))
            else:
                getattr(lib, f"b3Create{form.title()}Shape")(*on, [p if form == "capsule" else (ZERO, *p)])
        for joint in scene.joints:
            name, twist = ("Spherical", "Twist") if joint.kind == "ball" else ("Revolute", "")
            setup, turn = getattr(lib, f"b3Default{name}JointDef")(), aim(Z, joint.axis)
            setup.base.bodyIdA, setup.base.bodyIdB = bodies[joint.a], bodies[joint.b]
            setup.base.localFrameA, setup.base.localFrameB = ((arm, (turn[:3], turn[3])) for arm in scene.arms(joint))
            names = (f"enable{twist}Limit", f"lower{twist}Angle", f"upper{twist}Angle")
            limits = dict(zip(names, (True, *joint.limits), strict=False)) if joint.limits else {}
            cone = {"enableConeLimit": True, "coneAngle": joint.cone} if joint.cone else {}
            getattr(lib, f"b3Create{name}Joint")(world, filled(setup, **limits, **cone))
        self.ffi, self.shim, self.ids = ffi, shim, ffi.new("b3BodyId[]", bodies)
        self.step = lambda: lib.b3World_Step(world, FRAME, substeps)
        weakref.finalize(self, lib.b3DestroyWorld, world)  # It has room for only 128 worlds.

    def read(self):
        poses, speeds = (np.empty((len(self.ids), width), np.float32) for width in (7, 6))
        self.shim.rxBodyGetPoses(self.ids, len(poses), self.ffi.from_buffer("float[]", poses))
        self.shim.rxBodyGetVelocities(self.ids, len(poses), self.ffi.from_buffer("float[]", speeds))
        return np.hstack([poses, speeds]).astype(float)


class Rapier:
    def __init__(self, scene, substeps=4):
        import rapier3d as rp

        def pose(place, turn):
            return rp.Isometry3(place, rp.Rotation3.from_quaternion(turn[3], *turn[:3]))

        world, shapes, axes, mask = rp.PhysicsWorld(gravity=scene.gravity), rp.Collider, rp.JointAxis, rp.JointAxesMask
        world.set_num_threads(1)
        world.integration_parameters.num_solver_iterations = substeps
        self.world, self.step, self.bodies = world, world.step, []
        make = {
            "box": lambda *size: shapes.cuboid(*(side / 2 for side in size)),
            "sphere": shapes.ball,
            "capsule": shapes.capsule_from_endpoints,
            "hull": lambda points: shapes.convex_hull(np.float32(points)),
            "mesh": lambda v, t: shapes.trimesh(np.float32(v), np.uint32(t), rp.TriMeshFlags.FIX_INTERNAL_EDGES),
        }
        for spec in scene.bodies:
            body = (rp.RigidBody.fixed if spec.kind == "static" else rp.RigidBody.dynamic)().can_sleep(False)
            body = body.position(pose(spec.pos, spec.turn)).linvel(spec.vel).angvel(spec.spin).gyroscopic_forces(True)
            shape = make[spec.shape[0]](*spec.shape[1:]).density(spec.density).friction(scene.friction)
            self.bodies.append(world.add_body(body.ccd_enabled(spec.bullet), colliders=[shape]))
        for joint in scene.joints:
            in_a, in_b = (pose(arm, aim(X, joint.axis)) for arm in scene.arms(joint))
            locked = mask.LOCKED_SPHERICAL_AXES if joint.kind == "ball" else mask.LOCKED_REVOLUTE_AXES
            tie = rp.GenericJointBuilder(locked).local_frame1(in_a).local_frame2(in_b).contacts_enabled(False)
            tie = tie.limits(axes.ANG_X, *joint.limits) if joint.limits else tie
            tie = tie.coupled_axes(mask.ANG_Y | mask.ANG_Z).limits(axes.ANG_Y, 0, joint.cone) if joint.cone else tie
            world.impulse_joints.insert(self.bodies[joint.a], self.bodies[joint.b], tie.build())

    def read(self):
        bodies = [(body := self.world.rigid_bodies[handle], body.rotation) for handle in self.bodies]
        return np.array([(*b.translation, q.i, q.j, q.k, q.w, *b.linvel, *b.angvel) for b, q in bodies])


class Sandbox:
    def __init__(self, scene, substeps=8):
        world = sandbox.World3D(gravity=scene.gravity, substeps=substeps, sleep=False)
        self.world, self.step, world.threads = world, world.step, 1
        names = {"box": "Cuboid", "sphere": "Sphere", "capsule": "Capsule", "hull": "Hull", "mesh": "Mesh"}
        bodies = [
            world.add_body(
                getattr(sandbox, names[form])(*p),
                kind=kind,
                position=pos,
                orientation=turn,
                velocity=vel,
                spin=spin,
                density=density,
                friction=scene.friction,
                restitution=0,
            )
            for pos, (form, *p), kind, turn, vel, spin, density, _ in scene.bodies
        ]
        for kind, a, b, anchor, axis, cone, limits in scene.joints:
            options = {"cone": cone, "twist": limits} if kind == "ball" else {"limits": limits}
            add = world.add_ball_joint if kind == "ball" else world.add_hinge
            add(bodies[a], bodies[b], anchor, axis=axis, **options)

    def read(self):
        bodies = self.world.bodies
        return np.hstack([bodies.positions, bodies.orientations, bodies.velocities, bodies.spins])


def build(scene, config):
    return {"us": Sandbox, "b3": Box3D, "rp": Rapier}[config](scene)


def run(engine, steps):
    for _ in range(steps):
        engine.step()
    return engine


def film(scene, config, looks, steps=1):
    engine = build(scene, config)
    return np.array([run(engine, steps).read() for _ in range(looks)])  # by look, body and column


def pile(side=10, layers=20, hulls=False):
    """Boxes, capsules and spheres in turn, or rocks of 16 corners, about 0.5 m across, dropped into a pit."""
    scene, dice = Scene(friction=0.5, pit=0.8 * side), np.random.RandomState(1)
    mixed = [("box", 0.5, 0.35, 0.4), ("capsule", (0, -0.2, 0), (0, 0.2, 0), 0.16), ("sphere", 0.25)]
    rocks = [("hull", [[0.35 * x for x in unit(*p)] for p in rock]) for rock in dice.randn(8, 16, 3)]
    for i, (y, x, z) in enumerate(np.ndindex(layers, side, side)):
        place = 0.8 * np.array([x - (side - 1) / 2, y + 0.6, z - (side - 1) / 2]) + dice.uniform(-0.03, 0.03, 3)
        scene.add(place, *(rocks[i % 8] if hulls else mixed[i % 3]), turn=unit(*dice.randn(4)))
    return scene


def spheres(side=10, layers=20):
    """Spheres of 0.5 m, dropped into a pit."""
    scene = pile(side, layers)
    scene.bodies[5:] = [body._replace(shape=("sphere", 0.25)) for body in scene.bodies[5:]]
    return scene


def pyramid(base=15):
    """Cubes of 1 m, 5 cm apart, each on four others."""
    scene = Scene()
    for level, side in enumerate(range(base, 0, -1)):
        for x, z in np.ndindex(side, side):
            scene.add((1.05 * (x - (side - 1) / 2), level + 0.5, 1.05 * (z - (side - 1) / 2)), "box", 1, 1, 1)
    return scene


def ragdolls(count=50):
    """Each has 11 bodies, 6 ball joints with cone and twist, and 4 hinges with limits. They fall four abreast."""

    def limb(parent, start, end, radius, cone, limits, hinge=None):
        half = np.subtract(end, start) / 2
        tip, kind, axis = half - 0.8 * radius * np.array(unit(*half)), "hinge" if hinge else "ball", hinge or half
        body = scene.add(feet + start + half, "capsule", tuple(-tip), tuple(tip), radius)
        scene.joints.append(Joint(kind, parent, body, tuple(feet + start), unit(*axis), cone, limits))
        return body

    scene, dice = Scene(pit=4.4), np.random.RandomState(2)
    for k in range(count):
        feet = np.array([dice.uniform(-0.9, 0.9), 0.3 + 1.9 * (k // 4), 0.7 * (k % 4 - 1.5)])
        hips = scene.add(feet + (0, 1, 0), "box", 0.32, 0.2, 0.2, vel=(0, 0, dice.uniform(-2, 2)))
        chest = limb(hips, (0, 1.1, 0), (0, 1.5, 0), 0.14, 0.5, (-0.4, 0.4))
        limb(chest, (0, 1.53, 0), (0, 1.78, 0), 0.1, 0.6, (-0.8, 0.8))
        for s in (1, -1):
            arm = limb(chest, (0.18 * s, 1.42, 0), (0.48 * s, 1.41, 0), 0.05, 1.4, (-0.8, 0.8))
            limb(arm, (0.48 * s, 1.41, 0), (0.8 * s, 1.41, 0), 0.045, None, (0, 2.3), hinge=(0, -s, 0))
            thigh = limb(hips, (0.1 * s, 0.9, 0), (0.1 * s, 0.47, 0), 0.075, 1.1, (-0.4, 0.4))
            limb(thigh, (0.1 * s, 0.47, 0), (0.1 * s, 0, 0), 0.055, None, (0, 2.3), hinge=X)
    return scene


WORKLOADS = {  # the scene, and the steps at which timing starts and ends
    "pile_2000": (pile, 240, 540),
    "pile_2000_falling": (pile, 30, 180),
    "mixed_200": (lambda: pile(5, 8), 30, 330),
    "pyramid_1240": (pyramid, 60, 360),
    "ragdolls_50": (ragdolls, 60, 360),
    "spheres_2000": (spheres, 240, 540),
    "hulls_500": (lambda: pile(5, 20, hulls=True), 60, 360),
}


def race(name, configs):
    """Return each config's median processor ms a step, timed in turns of five steps so that noise hits all alike."""
    make, first, end = WORKLOADS[name]
    engines, clock = [run(build(make(), config), first) for config in configs], [time.process_time()]
    for engine in engines * ((end - first) // 5):
        run(engine, 5)
        clock.append(time.process_time())
    return np.median(200 * np.diff(clock).reshape(-1, len(configs)), axis=0)


def standing(scene, config, seconds=10):
    """Return the top's sag, and how far any body goes sideways: from its start, and from where it was at 2 s."""
    p, start = film(scene, config, seconds, 60)[..., :3], np.array([body.pos for body in scene.bodies])
    drift, creep = (1e3 * np.linalg.norm((p[1:] - since)[..., ::2], axis=-1).max() for since in (start, p[1]))
    return {"sag_mm": 1e3 * (start[-1, 1] - p[-1, -1, 1]), "drift_mm": drift, "creep_mm": creep}


def tower(config):
    """20 cubes of 1 m, each up to 1 cm and 3 degrees out of line."""
    scene = Scene()
    for k, (x, z, askew) in enumerate(np.random.RandomState(3).uniform(-0.01, 0.01, (20, 3))):
        scene.add((x, k + 0.5, z), "box", 1, 1, 1, turn=aim(X, (1, 0, 5 * askew)))
    return standing(scene, config)


def jenga(config):
    """18 levels of three blocks at ten times the toy's size, for 30 s."""
    scene = Scene()
    for level, k in np.ndindex(18, 3):
        along, across = (X, Z) if level % 2 else (Z, X)
        scene.add(
            np.dot(0.255 * (k - 1), across) + (0, 0.15 * level + 0.075, 0), "box", 0.75, 0.15, 0.25, turn=aim(X, along)
        )
    return standing(scene, config, 30)


def heavy_box(config, ratio=100):
    """A cube of 1 m on one `ratio` times lighter, for 10 s: the overlaps of both contacts together."""
    scene = Scene()
    scene.add((0, 0.5, 0), "box", 1, 1, 1)
    scene.add((0.05, 1.5, 0.03), "box", 1, 1, 1, density=1000.0 * ratio, turn=aim(X, (1, 0, 0.2)))
    return {"peak_sink_mm": 1e3 * (1.5 - film(scene, config, 600)[:, 2, 1].min())}


def joint_errors(scene, states):
    """By look and joint: the gap between its anchors, and the angle by which its axes part beyond its cone."""
    ends, axes = states[:, [(j.a, j.b) for j in scene.joints]], np.array([[j.axis] for j in scene.joints])
    anchors = ends[..., :3] + rotate(ends[..., 3:7], np.array([scene.arms(joint) for joint in scene.joints]))
    bend = np.arccos(rotate(ends[..., 3:7], axes).prod(axis=2).sum(axis=-1).clip(-1, 1))
    return np.linalg.norm(np.diff(anchors, axis=2), axis=(2, 3)), bend - [joint.cone or 0 for joint in scene.joints]


def heavy_chain(config):
    """30 links of 0.5 m and 1 kg and a ball of 100 kg, released level with a push sideways, for 10 s."""
    scene = Scene(floor=False)
    scene.add((-0.2, 0, 0), "sphere", 0.05, kind="static")
    for k, (density, *shape) in enumerate([(200, "box", 0.5, 0.1, 0.1)] * 30 + [(4800 / math.pi, "sphere", 0.25)]):
        scene.add((0.5 * k + 0.25, 0, 0), *shape, density=density, vel=(0, 0, 0.1 * (k + 0.5)))
        scene.joints.append(Joint("ball", k, k + 1, (0.5 * k, 0, 0)))
    gaps, _ = joint_errors(scene, film(scene, config, 600))
    return {"peak_stretch_pct": 100 * gaps.sum(axis=1).max() / 15, "worst_gap_mm": 1e3 * gaps.max()}


def heap(scene, config):
    """A pit's load after 10 s: the bodies that got out, their speed, and the worst errors of their joints."""
    states = film(scene, config, 200, 3)
    last, reach = states[-1, 5:], scene.bodies[1].pos[0]
    figures = {
        "escaped": int(((last[:, 1] < 0) | (abs(last[:, 0:3:2]).max(axis=1) > reach)).sum()),
        "rms_speed_mm_s": 1e3 * np.sqrt(3 * np.mean(last[:, 7:10] ** 2)),
        "mean_height_m": last[:, 1].mean(),
    }
    if scene.joints:
        gaps, bends = joint_errors(scene, states)
        figures.update(peak_gap_mm=1e3 * gaps.max(), gap_mm=1e3 * gaps[-1].max(), bend_deg=np.degrees(bends[-1].max()))
    return figures


def bullets(config, kind, flagged=False):
    """200 separate shots at 200 m/s, spheres and tumbling cubes of 10 cm, at a board of 100 kg that is 5 cm thick."""
    through = 0
    for k, shape in enumerate([("sphere", 0.05), ("box", 0.1, 0.1, 0.1)] * 100):
        scene, place = Scene(gravity=0, floor=False), (-5 - FRAME * (k + 0.5), 0.4 * math.sin(k), 0.4 * math.cos(k * k))
        scene.add(ZERO, "box", 0.05, 2, 2, kind=kind, density=500)
        scene.add(place, *shape, vel=(200, 0, 0), spin=(3, 5, 7), bullet=flagged)
        board, shot = film(scene, config, 1, 6)[0]
        through += int((shot[:3] - board[:3]) @ rotate(board[3:7], X) > 0)
    return {"through": through}


def mesh_slide(config, n=81):
    """A frictionless crate crosses 30 m of level triangles with sides of 0.5 m, askew, at 10 m/s."""
    scene, cells = Scene(friction=0, floor=False), [x * n + z for x, z in np.ndindex(n - 1, n - 1)]
    triangles = [corners for i in cells for corners in ((i, i + 1, i + n), (i + 1, i + n + 1, i + n))]
    scene.add(ZERO, "mesh", [(x / 2, 0.0, z / 2) for x, z in np.ndindex(n, n)], triangles, kind="static")
    scene.add((3, 0.25, 3), "box", 1, 0.5, 1, vel=(8, 0, 6), turn=aim(X, (1, 0, 0.3)))
    crate = film(scene, config, 180)[:, 1]
    return {"speed_lost_pct": 100 - crate[-1, 7:10] @ (8, 0, 6), "hop_mm": 1e3 * np.ptp(crate[:, 1])}


def tumble(config):
    """A free slab spun at 10 rad/s about its middle axis for 20 s. Euler's equations give 12 flips."""
    scene, spin, inertia = Scene(gravity=0, floor=False), (0.1, 10, 0.1), np.array([0.26, 1.01, 1.25])
    scene.add(ZERO, "box", 1, 0.5, 0.1, spin=spin)
    slab, momentum = film(scene, config, 1200)[:, 0], inertia * spin
    own = rotate(slab[:, 3:7] * (-1, -1, -1, 1), slab[:, 10:])
    error = np.linalg.norm(rotate(slab[:, 3:7], inertia * own) - momentum, axis=1).max() / np.linalg.norm(momentum)
    return {
        "momentum_error_pct": 100 * error,
        "wrong_flips": int(np.diff(own[:, 1] > 0).sum()) - 12,
        "energy_change_pct": 100 * (inertia @ own[-1] ** 2 / (momentum @ spin) - 1),
    }


TESTS = {test.__name__: test for test in (tower, jenga, heavy_box, heavy_chain, mesh_slide, tumble)} | {
    "pyramid": lambda c: standing(pyramid(), c),
    "bullet_wall": lambda c: bullets(c, "static"),
    "pile": lambda c: heap(pile(), c),
    "bullet_plank": lambda c: bullets(c, "dynamic"),
    "ragdolls": lambda c: heap(ragdolls(), c),
    "bullet_plank_flagged": lambda c: bullets(c, "dynamic", True),
}
