"""The sparse LDLᵀ factorisation of a system's matrix J W Jᵀ + R, in entries of 2x2.

J is the Jacobian of the rows, W holds the inverse masses, and the diagonal R holds the softness of the rows. Only the
lower triangle is stored, with one column for each block. `ordering` has already listed the entries and the target of
every update, so this module is arithmetic only.

Each column gathers what the earlier columns subtract from it, which is called the left-looking method. The
substitutions are given as single steps, so that a caller can do its own work on each block in the same loop.
"""

from typing import Any, NamedTuple

from sandbox.core.base.vectors import dot
from sandbox.core.joints.rows import Ends, add_impulses, ends_of, inverse_effective_mass
from sandbox.core.solver.planar_hooks import planar_hook
from sandbox.core.state.joints import JointBlock, JointSystem, MatrixColumn, MatrixEntry, Row, SolverBody
from sandbox.core.state.state import State
from sandbox.jit import Vec, inline, kernel, lowest_bit, vec

REGULARIZATION = 1e-9
"""The fraction by which the diagonal is increased, so that redundant joints still have a unique solution."""


class Jacobian(NamedTuple):
    """The Jacobian of a block's two rows for one of its bodies."""

    first: Vec  # The linear part of the first row.
    second: Vec  # The linear part of the second row.
    weight: float  # The factor by which both linear parts are still to be multiplied.
    angular: Any  # The angular parts of the two rows, as `angular_parts` gives them.


@planar_hook
def angular_parts(block: JointBlock, side: int) -> Vec:
    """Return the angular parts of a block's two rows for one of its bodies. Body c is a particle, and has none."""
    if side == 0:
        return vec(block.first.angular_a, block.second.angular_a)
    return vec(block.first.angular_b, block.second.angular_b) if side == 1 else vec(0.0, 0.0)


@planar_hook
def angular_coupling(body: SolverBody, column: Vec, row: Vec) -> tuple[Vec, Vec]:
    """Return the two rows of the part of an entry that comes from a body's spin, given two `angular_parts`."""
    response = column * body.inverse_inertia
    return response * row.x, response * row.y


@planar_hook
def regularization_of(block: JointBlock) -> float:
    """Return the fraction by which the diagonal of a block's rigid rows is increased."""
    return REGULARIZATION


@inline
def jacobian_of(block: JointBlock, side: int) -> Jacobian:
    """Return a block's Jacobian for one of its bodies. Sides 0, 1 and 2 are bodies a, b and c."""
    first, second = block.first, block.second
    if side == 0:
        return Jacobian(first.linear_a, second.linear_a, 1.0, angular_parts(block, 0))
    if side == 1:
        return Jacobian(first.linear_b, second.linear_b, 1.0 - block.fraction, angular_parts(block, 1))
    return Jacobian(first.linear_b, second.linear_b, block.fraction, angular_parts(block, 2))


@inline
def coupling_of(state: State, entry: MatrixEntry, sides: int) -> tuple[Vec, Vec]:
    """Return the two rows of the part of an entry that comes from one body, whose sides in its two blocks are given."""
    solver, side = state.joint_solver, sides & 3
    block = solver.blocks[entry.column]
    body = solver.bodies[block.a if side == 0 else (block.b if side == 1 else block.c)]
    column, row = jacobian_of(block, side), jacobian_of(solver.blocks[entry.row], sides >> 2)
    linear = body.inverse_mass * column.weight * row.weight
    angular_top, angular_bottom = angular_coupling(body, column.angular, row.angular)
    top = vec(dot(row.first, column.first), dot(row.first, column.second)) * linear + angular_top
    return top, vec(dot(row.second, column.first), dot(row.second, column.second)) * linear + angular_bottom


@kernel
def assemble_entries(state: State, system: JointSystem) -> None:
    """Fill a system's entries below the diagonal with J W Jᵀ. An entry that is only fill-in gets zeros."""
    solver = state.joint_solver
    for place in range(system.first_entry, system.end_entry):
        entry = solver.matrix[place]
        top, bottom, shared = vec(0.0, 0.0), vec(0.0, 0.0), entry.shared
        if shared:  # Each bit is a body that the two blocks have in common: see `ordering.shared_sides`.
            top, bottom = coupling_of(state, entry, lowest_bit(shared))
            shared &= shared - 1
        entry.unscaled_top, entry.unscaled_bottom = top, bottom
        while shared:
            top, bottom = coupling_of(state, entry, lowest_bit(shared))
            entry.unscaled_top += top
            entry.unscaled_bottom += bottom
            shared &= shared - 1


@inline
def diagonal_of(block: JointBlock, row: Row, ends: Ends) -> float:
    """Return a row's element of the diagonal, and set the softness of a rigid row."""
    inverse_mass = inverse_effective_mass(row, row, ends)
    if not row.soft:
        row.softness = regularization_of(block) * inverse_mass + (block.compliance + row.compliance)
    return inverse_mass + row.softness


@kernel
def assemble_diagonal(state: State, system: JointSystem) -> None:
    """Fill the diagonal entries of a system's columns with J W Jᵀ + R."""
    for index in range(system.first_block, system.end_block):
        block, column = state.joint_solver.blocks[index], state.joint_solver.columns[index]
        ends = ends_of(state, block)
        mixed = inverse_effective_mass(block.first, block.second, ends)
        column.top = vec(diagonal_of(block, block.first, ends), mixed)
        column.bottom = vec(mixed, diagonal_of(block, block.second, ends))


@inline
def multiply(entry: MatrixEntry | MatrixColumn, v: Vec) -> Vec:
    return vec(dot(entry.top, v), dot(entry.bottom, v))


@inline
def invert_pivot(column: MatrixColumn, block: JointBlock, xx: float, xy: float, yy: float) -> None:
    """Store the inverse of a block's diagonal entry [[xx, xy], [xy, yy]], with zeros for each inactive row.

    Those zeros take the row out of the system. So the pattern of the matrix does not depend on the active set.
    """
    if block.first.active and block.second.active:
        scale = 1.0 / (xx * yy - xy * xy)
        column.top, column.bottom = vec(yy, -xy) * scale, vec(-xy, xx) * scale
    else:
        column.top = vec(1.0 / xx if block.first.active else 0.0, 0.0)
        column.bottom = vec(0.0, 1.0 / yy if block.second.active else 0.0)


@inline
def is_zero(entry: MatrixEntry) -> bool:
    return dot(entry.top, entry.top) + dot(entry.bottom, entry.bottom) == 0.0


@kernel
def factorize(state: State, system: JointSystem) -> None:
    """Assemble a system's matrix and factorise it, leaving D⁻¹ in its columns and L in its entries.

    In a dense system most blocks are contacts that do not touch. Their columns are zero, so their updates are skipped.
    """
    solver, matrix = state.joint_solver, state.joint_solver.matrix
    assemble_diagonal(state, system)
    assemble_entries(state, system)
    for index in range(system.first_block, system.end_block):
        block, column = solver.blocks[index], solver.columns[index]
        xx, xy, yy, place = column.top.x, column.top.y, column.bottom.y, column.first_in_row
        is_active = block.first.active or block.second.active
        while is_active and place >= 0:  # Subtract the part of each earlier column that reaches this block's row.
            left = matrix[place]
            xx -= dot(left.unscaled_top, left.top)
            xy -= dot(left.unscaled_top, left.bottom)
            yy -= dot(left.unscaled_bottom, left.bottom)
            for update in range(left.first_update, 0 if is_zero(left) else left.end_update):
                place += 1
                source, target = matrix[place], matrix[solver.updates[update]]
                target.unscaled_top -= multiply(left, source.unscaled_top)
                target.unscaled_bottom -= multiply(left, source.unscaled_bottom)
            place = left.next_in_row

        invert_pivot(column, block, xx, xy, yy)
        for place in range(column.first_entry, column.end_entry):
            entry = matrix[place]
            entry.top, entry.bottom = multiply(column, entry.unscaled_top), multiply(column, entry.unscaled_bottom)


@inline
def substitute_forward(state: State, index: int, right_side: Vec) -> None:
    """Take the step of the forward substitution for block `index`. A system's blocks take it from first to last."""
    blocks, place = state.joint_solver.blocks, state.joint_solver.columns[index].first_in_row
    while place >= 0:
        entry = state.joint_solver.matrix[place]
        right_side -= multiply(entry, blocks[entry.column].unknown)
        place = entry.next_in_row
    blocks[index].unknown = right_side


@inline
def substitute_back(state: State, index: int) -> None:
    """Solve for block `index`, and apply the solution as impulses. A system's blocks do this from last to first."""
    solver = state.joint_solver
    block, column = solver.blocks[index], solver.columns[index]
    solution = multiply(column, block.unknown)
    for place in range(column.first_entry, column.end_entry):
        entry = solver.matrix[place]
        known = solver.blocks[entry.row].unknown
        solution -= entry.top * known.x + entry.bottom * known.y
    block.unknown = solution
    add_impulses(block, ends_of(state, block), solution)
