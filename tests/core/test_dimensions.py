"""2D and 3D rows have different layouts, so no kernel of one dimension may be given the memory of the other."""

import ctypes
import subprocess
import sys

import pytest

from sandbox import World, World3D
from sandbox.core import stages
from sandbox.core.dim2.hooks import HOOKS as HOOKS_2D
from sandbox.core.dim3.hooks import HOOKS as HOOKS_3D
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.dim3 import State3D
from sandbox.core.state.tables import Body
from sandbox.jit import configure, kernel
from sandbox.jit.kernels import Overloads
from tests.jit.compiling import TEST_GROUP, compile_now

configure(__name__, TEST_GROUP)

solve_2d, solve_3d = HOOKS_2D[stages.solve], HOOKS_3D[stages.solve]

PROGRAM = """
import sandbox
from sandbox.jit.kernels import KERNELS
world = sandbox.{world}()
world.add_body(sandbox.{shape}(1))
world.add_swarm([world.gravity])
world.step()
print(*{{group for kernel in KERNELS.values() if kernel.entry for group in kernel.groups}})
"""


@kernel
def mass_of(body: Body) -> float:
    return body.mass


@kernel
def pass_2d_to_2d(state: State2D) -> float:
    solve_2d(state)
    return mass_of(state.bodies[0])


@kernel
def pass_3d_state_to_2d(state: State3D) -> None:
    solve_2d(state)


@kernel
def pass_2d_state_to_3d(state: State2D) -> None:
    solve_3d(state)


@kernel
def pass_3d_row_to_2d(state: State3D) -> float:
    return mass_of(state.bodies[0])


def test_python_cannot_pass_a_kernel_the_state_of_the_other_dimension():
    flat, spatial = World()._state, World3D()._state
    for function, state in (solve_2d, spatial), (solve_3d, flat):
        with pytest.raises(ctypes.ArgumentError, match=type(state).__name__):
            function(state)


@pytest.mark.parametrize("caller", [pass_3d_state_to_2d, pass_2d_state_to_3d, pass_3d_row_to_2d], ids=repr)
def test_a_kernel_that_passes_on_the_memory_of_the_other_dimension_does_not_compile(caller):
    with pytest.raises(TypeError, match="cannot stand in for"):
        compile_now(caller)


def test_the_same_calls_compile_within_one_dimension():
    assert compile_now(pass_2d_to_2d).entry


@pytest.mark.parametrize(("world", "shape", "group"), [("World", "Circle", "2d"), ("World3D", "Sphere", "3d")])
def test_a_process_loads_only_the_kernels_of_the_dimension_that_it_uses(world, shape, group):
    groups = subprocess.check_output([sys.executable, "-c", PROGRAM.format(world=world, shape=shape)], text=True)
    assert set(groups.split()) == {group, "swarm"}


def test_every_hook_is_bound_once_for_each_dimension_to_code_of_that_dimension():
    modules = [module for name, module in sys.modules.items() if name.startswith("sandbox.core.")]
    overloads = {value for module in modules for value in vars(module).values() if isinstance(value, Overloads)}
    # A generic kernel is compiled from its own function, whereas a hook's function is only a declaration.
    hooks = {one for one in overloads if all(one.function is not other.function for other in one.by_class.values())}
    assert hooks == set(HOOKS_2D) <= set(HOOKS_3D)
    for planar in set(HOOKS_3D) - hooks:  # Such a hook's own body is its 2D form.
        assert [one.function for one in planar.by_class.values()] == [planar.function, HOOKS_3D[planar].function]
        assert HOOKS_3D[planar].__module__.startswith("sandbox.core.dim3.")
    for hook in hooks:
        assert list(hook.by_class.values()) in ([HOOKS_2D[hook], HOOKS_3D[hook]], [HOOKS_3D[hook], HOOKS_2D[hook]])
        assert HOOKS_2D[hook].__module__.startswith("sandbox.core.dim2.")
        assert HOOKS_3D[hook].__module__.startswith("sandbox.core.dim3.")
