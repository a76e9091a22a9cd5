"""The symmetric 3x3 matrices of masses and inertias. Each helper works on plain numbers and on lanes."""

from typing import Any, NamedTuple

from sandbox.jit import inline, vec


class Tensor(NamedTuple):
    """A symmetric matrix that is a value, and not a row."""

    diagonal: Any  # The entries xx, yy and zz.
    products: Any  # The entries yz, zx and xy.


@inline
def summed(one: Any, other: Any) -> Tensor:
    return Tensor(one.diagonal + other.diagonal, one.products + other.products)


@inline
def inverted(tensor: Any) -> Tensor:
    """Return the inverse of a positive definite tensor. It is scaled first, so that its determinant fits a float32."""
    scale = 1.0 / (tensor.diagonal.x + tensor.diagonal.y + tensor.diagonal.z)
    d, p = tensor.diagonal * scale, tensor.products * scale
    diagonal = vec(d.y * d.z - p.x * p.x, d.z * d.x - p.y * p.y, d.x * d.y - p.z * p.z)
    products = vec(p.y * p.z - d.x * p.x, p.z * p.x - d.y * p.y, p.x * p.y - d.z * p.z)
    factor = scale / (d.x * diagonal.x + p.z * products.z + p.y * products.y)
    return Tensor(diagonal * factor, products * factor)


@inline
def inverse_mass_at(lever: Any, inverse_inertia: Any, inverse_mass: Any) -> Tensor:
    """Return the tensor that turns an impulse at a point of a body into the change in that point's velocity."""
    d, p = inverse_inertia.diagonal, inverse_inertia.products
    xx, yy, zz = lever.x * lever.x, lever.y * lever.y, lever.z * lever.z
    yz, zx, xy = lever.y * lever.z, lever.z * lever.x, lever.x * lever.y
    diagonal = vec(
        inverse_mass + zz * d.y + yy * d.z - 2.0 * yz * p.x,
        inverse_mass + xx * d.z + zz * d.x - 2.0 * zx * p.y,
        inverse_mass + yy * d.x + xx * d.y - 2.0 * xy * p.z,
    )
    products = vec(
        zx * p.z + xy * p.y - yz * d.x - xx * p.x,
        xy * p.x + yz * p.z - zx * d.y - yy * p.y,
        yz * p.y + zx * p.x - xy * d.z - zz * p.z,
    )
    return Tensor(diagonal, products)
