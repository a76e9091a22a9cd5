"""The 3D function that implements each hook of the shared code."""

from sandbox.core import stages as shared_stages
from sandbox.core.bodies import fields, hashing, motion, sleep
from sandbox.core.broad_phase import bounds as shared_bounds
from sandbox.core.broad_phase import carried_bodies, grid
from sandbox.core.contacts import axes, events
from sandbox.core.continuous import impacts as shared_impacts
from sandbox.core.continuous import tunneling as shared_tunneling
from sandbox.core.dim3 import bodies, buoyancy, contact_axes, stages, swarm_walls
from sandbox.core.dim3.collision import impacts, solids, tunneling
from sandbox.core.dim3.joints.hooks import JOINT_HOOKS
from sandbox.core.dim3.solver import bends, substeps
from sandbox.core.joints import islands
from sandbox.core.swarm import forces as shared_forces

HOOKS: dict[object, object] = {
    shared_stages.begin_step: stages.begin_step,
    shared_stages.load_motion: stages.load_motion,
    shared_stages.finish_sweeps: stages.finish_sweeps,
    shared_stages.collide: stages.collide,
    shared_stages.prepare_constraints: substeps.prepare_constraints,
    shared_stages.solve: substeps.solve,
    shared_stages.check_paths: stages.check_paths,
    shared_stages.commit_constraints: stages.commit_constraints,
    shared_stages.commit_liquids: stages.commit_liquids,
    motion.load_rotation: bodies.load_rotation,
    motion.commit_rotation: bodies.commit_rotation,
    sleep.stop_rotation: bodies.stop_rotation,
    hashing.mix_rotation: bodies.mix_rotation,
    fields.apply_buoyancy: buoyancy.apply_buoyancy,
    shared_bounds.place_shape: solids.place_shape,
    grid.update_bounds: solids.update_bounds,
    carried_bodies.spin_rate: bodies.spin_rate,
    axes.normal_axis: contact_axes.normal_axis,
    events.record_hit: impacts.record_hit,
    shared_impacts.resolve_impact: impacts.resolve_impact,
    shared_impacts.update_contacts_of: impacts.update_contacts_of,
    shared_tunneling.centroid_of: tunneling.centroid_of,
    shared_tunneling.rotated_with: tunneling.rotated_with,
    shared_tunneling.distance_from: tunneling.distance_from,
    shared_tunneling.stop_at: tunneling.stop_at,
    shared_tunneling.frame_of: tunneling.frame_of,
    islands.pack_joint_lanes: bends.pack_joint_lanes,
    **JOINT_HOOKS,
    shared_forces.list_walls: swarm_walls.list_walls,
    shared_forces.bounce: swarm_walls.bounce,
}
