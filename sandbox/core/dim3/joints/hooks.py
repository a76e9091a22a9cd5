"""The 3D function that implements each hook of the joint solver."""

from sandbox.core.dim3.joints import bodies, forces, methods, rows, springs
from sandbox.core.joints import bodies as shared_bodies
from sandbox.core.joints import damping, factor, islands, measure, passes, row_bounds, solver, systems, wedges
from sandbox.core.joints import rows as shared_rows
from sandbox.core.solver import springs as shared_springs

JOINT_HOOKS: dict[object, object] = {
    shared_rows.has_second_block: rows.has_second_block,
    shared_rows.has_third_block: rows.has_third_block,
    shared_rows.write_block: rows.write_block,
    row_bounds.limits_of: rows.limits_of,
    systems.link_block: rows.link_block,
    factor.regularization_of: rows.regularization_of,
    shared_rows.turning_speed: bodies.turning_speed,
    shared_rows.apply_moment: bodies.apply_moment,
    shared_rows.turning_response: bodies.turning_response,
    factor.angular_parts: bodies.angular_parts,
    factor.angular_coupling: bodies.angular_coupling,
    wedges.free_turning_speed: bodies.free_turning_speed,
    shared_bodies.load_spin: bodies.load_spin,
    shared_bodies.store_spin: bodies.store_spin,
    shared_bodies.load_rotation: bodies.load_rotation,
    shared_bodies.update_rotation: bodies.update_rotation,
    passes.prepare_projection: bodies.prepare_projection,
    damping.add_inertia: bodies.add_inertia,
    shared_springs.inverse_sprung_inertia: springs.inverse_sprung_inertia,
    shared_springs.max_inverse_mass: springs.max_inverse_mass,
    damping.squared_tension_of: forces.squared_tension_of,
    damping.joint_tension_of: forces.joint_tension_of,
    solver.load_forces: forces.load_forces,
    solver.store_forces: forces.store_forces,
    solver.joint_force: forces.joint_force,
    measure.write_spare_block: forces.write_spare_block,
    measure.position_error: forces.position_error,
    measure.spring_stretch: forces.spring_stretch,
    islands.choose_methods: methods.choose_methods,
    solver.load_chain: methods.skip_chain,
    solver.update_chain: methods.skip_chain,
    solver.warm_start_chain: methods.skip_chain,
    solver.solve_jolted_chain: methods.skip_chain,
    solver.solve_chain: methods.skip_chain,
}
