"""The sparse LDLᵀ factorisation of a system's matrix J W Jᵀ + R, in entries of 2x2.

J is the Jacobian of the rows, W holds the inverse masses, and the diagonal R holds the softness of the rows. Only the
lower triangle is stored, with one column for each block. `ordering` has already listed the entries and the target of
every update, so this module is arithmetic only.
"""

from sandbox.core.base.vectors import dot
from sandbox.core.joints.rows import Ends, add_impulses, ends_of, inverse_effective_mass
from sandbox.core.state.joints import JointBlock, JointSystem, MatrixEntry, Row, SolverBody
from sandbox.core.state.state import State
from sandbox.jit import Vec, inline, kernel, lowest_bit, vec

REGULARIZATION = 1e-9
"""The fraction by which the diagonal is increased, so that redundant joints still have a unique solution."""


@inline
def jacobian_of(block: JointBlock, row: Row, side: int) -> tuple[Vec, float]:
    """Return a row's linear and angular Jacobian for one of its bodies. Sides 0, 1 and 2 are bodies a, b and c."""
    if side == 0:
        return row.linear_a, row.angular_a
    return (row.linear_b * (1.0 - block.fraction), row.angular_b) if side == 1 else (row.linear_b * block.fraction, 0.0)


@inline
def couplings(block: JointBlock, row: Row, side: int, column: JointBlock, column_side: int, body: SolverBody) -> Vec:
    """Return the speeds that `row` gains from a unit impulse on each row of `column`, through their common `body`."""
    linear, angular = jacobian_of(block, row, side)
    linear, angular = linear * body.inverse_mass, angular * body.inverse_inertia
    first, second = jacobian_of(column, column.first, column_side), jacobian_of(column, column.second, column_side)
    return vec(
        dot(linear, first[0]) + angular * first[1] if row.active and column.first.active else 0.0,
        dot(linear, second[0]) + angular * second[1] if row.active and column.second.active else 0.0,
    )


@inline
def diagonal_of(block: JointBlock, row: Row, ends: Ends) -> float:
    """Return a row's element of the diagonal, and set the softness of a rigid row.

    An inactive row gets a 1 and no couplings, so that the pattern of the matrix does not depend on the active set.
    """
    if not row.active:
        return 1.0
    inverse_mass = inverse_effective_mass(row, row, ends)
    if not row.soft:
        row.softness = REGULARIZATION * inverse_mass + block.compliance + row.compliance
    return inverse_mass + row.softness


@inline
def multiply(entry: MatrixEntry, v: Vec) -> Vec:
    return vec(dot(entry.top, v), dot(entry.bottom, v))


@kernel
def assemble_matrix(state: State, system: JointSystem) -> None:
    """Fill a system's entries with J W Jᵀ + R. An entry that is only fill-in gets zeros."""
    blocks, matrix = state.joint_solver.blocks, state.joint_solver.matrix
    for index in range(system.first_block, system.end_block):
        block = blocks[index]
        ends, first, second = ends_of(state, block), block.first, block.second
        mixed = inverse_effective_mass(first, second, ends) if first.active and second.active else 0.0
        matrix[block.first_entry].top = vec(diagonal_of(block, first, ends), mixed)
        matrix[block.first_entry].bottom = vec(mixed, diagonal_of(block, second, ends))
        for place in range(block.first_entry + 1, block.end_entry):
            entry = matrix[place]
            other, shared = blocks[entry.block], entry.shared
            top = bottom = vec(0.0, 0.0)
            while shared:  # Each bit is a body that the two blocks have in common: see `ordering.shared_sides`.
                bit = lowest_bit(shared)
                side, column_side = bit >> 2, bit & 3
                body = ends.a if column_side == 0 else (ends.b if column_side == 1 else ends.c)
                top += couplings(other, other.first, side, block, column_side, body)
                bottom += couplings(other, other.second, side, block, column_side, body)
                shared &= shared - 1
            entry.top, entry.bottom = top, bottom


@kernel
def factorize(state: State, system: JointSystem) -> None:
    """Assemble a system's matrix and factorise it in place, leaving D⁻¹ on the diagonal and L below it."""
    assemble_matrix(state, system)
    blocks, matrix, updates = state.joint_solver.blocks, state.joint_solver.matrix, state.joint_solver.updates
    update = system.first_update
    for index in range(system.first_block, system.end_block):
        first, end = blocks[index].first_entry, blocks[index].end_entry
        pivot = matrix[first]
        xx, xy, yy = pivot.top.x, pivot.top.y, pivot.bottom.y
        scale = 1.0 / (xx * yy - xy * xy)
        pivot.top, pivot.bottom = vec(yy, -xy) * scale, vec(-xy, xx) * scale
        for place in range(first + 1, end):
            top, bottom = multiply(pivot, matrix[place].top), multiply(pivot, matrix[place].bottom)
            for later in range(place, end):
                source, target = matrix[later], matrix[updates[update]]
                target.top -= vec(dot(source.top, top), dot(source.top, bottom))
                target.bottom -= vec(dot(source.bottom, top), dot(source.bottom, bottom))
                update += 1
            matrix[place].top, matrix[place].bottom = top, bottom


@kernel
def substitute(state: State, system: JointSystem) -> None:
    """Solve a factorised system by forward and back substitution, and apply the solution as impulses.

    Each block's `unknown` holds the right-hand side before the call, and the solution after it.
    """
    blocks, matrix = state.joint_solver.blocks, state.joint_solver.matrix
    for index in range(system.first_block, system.end_block):
        block = blocks[index]
        for place in range(block.first_entry + 1, block.end_entry):
            blocks[matrix[place].block].unknown -= multiply(matrix[place], block.unknown)
    for index in range(system.end_block - 1, system.first_block - 1, -1):
        block = blocks[index]
        solution = multiply(matrix[block.first_entry], block.unknown)
        for place in range(block.first_entry + 1, block.end_entry):
            entry = matrix[place]
            known = blocks[entry.block].unknown
            solution -= entry.top * known.x + entry.bottom * known.y
        block.unknown = solution
        add_impulses(block, ends_of(state, block), solution)
