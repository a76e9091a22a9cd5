"""Tests of generic kernels and hooks, on two toy variants.

`tests/core/test_dimensions.py` tests the variants of the core.
"""

import pytest

from sandbox.jit import VARIANTS, Struct, Variant, Vec, Vec3, bind_hooks, configure, hook, inline, kernel
from tests.jit.compiling import TEST_GROUP, compile_now

configure(__name__, TEST_GROUP)


class Figure(Struct):
    size: float


class Square(Figure):
    corner: Vec


class Cube(Figure):
    corner: Vec3


class Line(Figure):
    """A subclass of `Figure` that is not one of its variants."""


VARIANTS.extend([Variant("square", {Figure: Square}), Variant("cube", {Figure: Cube, Vec: Vec3})])


@hook
def measure(figure: Figure) -> float:
    raise NotImplementedError


@hook
def count_faces(figure: Figure) -> int:
    raise NotImplementedError


@inline
def area(figure: Square) -> float:
    return figure.size * figure.size


@kernel
def volume(figure: Cube) -> float:
    return figure.size * figure.size * figure.size


@inline
def faces_of_cube(figure: Cube) -> int:
    return 6


bind_hooks({measure: area})
bind_hooks({measure: volume, count_faces: faces_of_cube})


@kernel
def weigh(density: float, figure: Figure) -> float:
    return density * measure(figure)


@kernel
def move(figure: Figure, offset: Vec) -> None:
    figure.corner += offset


@kernel
def double_corner(figure: Figure) -> None:
    move(figure, figure.corner)


@kernel
def faces_of_square(figure: Square) -> int:
    return count_faces(figure)


@kernel
def weigh_line(figure: Line) -> float:
    return weigh(1.0, figure)


def test_each_variant_of_a_kernel_calls_its_own_implementation_of_a_hook():
    compile_now(volume)
    compile_now(weigh)
    square, cube = Square(), Cube()
    square.size = cube.size = 3
    assert (weigh(2, square), weigh(2, cube)) == (18, 54)
    assert (measure(square), measure(cube)) == (9, 27)


def test_a_variant_replaces_the_other_annotations_of_a_generic_kernel_too():
    compile_now(move)
    compile_now(double_corner)
    square, cube = Square(), Cube()
    square.corner, cube.corner = (1, 2), (1, 2, 3)
    double_corner(square)
    double_corner(cube)
    assert (square.corner, cube.corner) == ([2, 4], [2, 4, 6])


def test_each_variant_of_a_kernel_is_in_its_own_load_group():
    assert [weigh.choose(kind).groups - {TEST_GROUP} for kind in (Square, Cube)] == [{"square"}, {"cube"}]


def test_calling_an_unbound_hook_names_the_hook_and_the_class():
    with pytest.raises(TypeError, match="count_faces is not defined for Square"):
        compile_now(faces_of_square)


def test_passing_a_generic_kernel_a_class_that_is_no_variant_names_both():
    with pytest.raises(TypeError, match="weigh is not defined for Line"):
        compile_now(weigh_line)
