"""A joint limit that moves in every step gives its load a velocity, whereas a single change of the limit does not."""

import pytest

from sandbox import Circle, Sphere, World, World3D

G = 9.81


def hung(kind, limits, top=10, **options):
    """Return a world, a load of 2 kg at the origin, and a joint to it whose coordinate is 10 m, measured from `top`."""
    world = World3D() if kind == "rod in 3D" else World()
    load = world.add_body(Sphere(0.3) if kind == "rod in 3D" else Circle(0.3), mass=2)
    if kind in ("slider", "wheel"):
        load.position = (0, top)
        joint = getattr(world, f"add_{kind}")(None, load, (0, -top), limits=limits, **options)
        load.position = (0, 0)
    else:
        add = world.add_spring if kind == "spring" else world.add_rod
        joint = add(None, load, anchor_a=(0, top, 0)[: len(load.position)], limits=limits, **options)
    return world, load, joint


def wind(world, joint, low_speed, high_speed, steps=40):
    for _ in range(steps):
        low, high = joint.limits
        joint.limits = (low + low_speed * world.dt, high + high_speed * world.dt)
        world.step()


SOFT = {"stiffness": 1, "damping": 1}
KINDS = [("rod", {}), ("rod in 3D", {}), ("slider", {}), ("spring", SOFT), ("wheel", SOFT | {"damping": 0.5})]
KINDS += [("rod", {"max_force": 5})]


@pytest.mark.parametrize(("kind", "options"), KINDS, ids=str)
@pytest.mark.parametrize(("shortest", "speed"), [(0, -5), (2, -5), (0, 1), (2, 1)])
def test_a_hanging_load_moves_with_the_upper_limit(kind, options, shortest, speed):
    world, load, joint = hung(kind, (shortest, 10), **options)
    wind(world, joint, 0, speed)
    assert (load.velocity.y, load.position.y) == pytest.approx((-speed, -speed * 40 * world.dt), abs=2e-3)


@pytest.mark.parametrize(("kind", "options"), KINDS, ids=str)
@pytest.mark.parametrize("speed", [3, -1])
def test_a_propped_load_moves_with_the_lower_limit(kind, options, speed):
    world, load, joint = hung(kind, (10, 20), top=-10, **options)
    wind(world, joint, speed, 0)
    assert (load.velocity.y, load.position.y) == pytest.approx((speed, speed * 40 * world.dt), abs=2e-3)


def test_a_load_that_is_let_go_flies_on():
    world, load, joint = hung("rod", (0, 10))
    wind(world, joint, 0, -5)
    joint.remove()
    start = load.position.y
    assert max(world.step() or load.position.y for _ in range(40)) - start == pytest.approx(5**2 / (2 * G), rel=0.01)


@pytest.mark.parametrize(("kind", "options"), KINDS, ids=str)
@pytest.mark.parametrize(("top", "before", "after"), [(10, (0, 10), (0, 9.8)), (-10, (10, 20), (10.2, 20))])
def test_a_single_change_flings_nothing(kind, options, top, before, after):
    world, load, joint = hung(kind, before, top, **options)
    world.step()
    joint.limits = after
    assert max(world.step() or load.position.y for _ in range(10)) == pytest.approx(0.2, abs=0.005)


@pytest.mark.parametrize("limits", [(9.9, 15), (5, 15), (0, 15)])
def test_a_single_slackening_lets_the_load_fall_freely(limits):
    world, load, joint = hung("rod", (9.9, 10))
    joint.limits = limits
    world.step()
    assert load.velocity.y == pytest.approx(-G * world.dt, rel=1e-4)


def test_a_limit_that_runs_away_drags_neither_a_brake_nor_a_damper_along():
    world, load, joint = hung("rod", (0, 10), max_force=100)
    wind(world, joint, 0, 1)
    assert load.position.y == pytest.approx(0, abs=1e-3)
    world, load, joint = hung("spring", (0, 10), stiffness=1e-6, damping=100)
    wind(world, joint, 0, 1)
    assert load.velocity.y == pytest.approx(-2 * G / 100, rel=0.01)
