"""The 2D kernels that are compiled again for three dimensions, and the few helpers that they need changed."""

from sandbox.core import deep_overlap as overlaps
from sandbox.core.bodies import fields, motion
from sandbox.core.bodies.motion import is_zero
from sandbox.core.contacts import axes as contact_rows
from sandbox.core.contacts import events, timing
from sandbox.core.continuous import impacts
from sandbox.core.dim2 import buoyancy
from sandbox.core.dim2.solver import mouse as grabs
from sandbox.core.dim2.solver.hinge_lanes import pack_hinges
from sandbox.core.dim3 import bodies as turning
from sandbox.core.dim3 import quaternions as vectors
from sandbox.core.dim3.bodies import find_normals, press_on_cloth
from sandbox.core.dim3.collision import narrow_phase as collide
from sandbox.core.dim3.quaternions import center_of, gravity_of
from sandbox.core.fabric import links, patches, tethers
from sandbox.core.joints import islands
from sandbox.core.joints.islands import fits_a_lane, is_bare_spring, try_directly
from sandbox.core.solver.springs import can_be_explicit
from sandbox.core.state.dim3 import State3D
from sandbox.core.state.joints import EXPLICIT, IN_LANE, ITERATED, LINK_CANDIDATE, JointIsland
from sandbox.core.state.state import State
from sandbox.core.state.tables import BEND, WIND
from sandbox.jit import LANES, Twins, Vec, Vec3, clear, kernel, lane, where


@kernel
def choose_methods(state: State3D, island: JointIsland) -> None:
    """Cloth is never solved directly, as its contacts could not join that solve."""
    island.is_direct = True
    for index in state.island_joints:
        joint = state.joints[index]
        island.is_direct &= not joint.fabric
        if joint.kind == BEND:
            state.methods[index] = IN_LANE
        elif is_bare_spring(joint) and not joint.fabric and can_be_explicit(state, index):
            state.methods[index] = EXPLICIT
        else:
            state.methods[index] = LINK_CANDIDATE if fits_a_lane(state, joint) and is_zero(joint.guide_a) else ITERATED
    try_directly(state, False)


COORDINATES: dict[object, object] = {
    State: State3D,
    Vec: Vec3,
    motion.linear_of: vectors.linear_of,
    motion.position_of: vectors.position_of,
    motion.center_of: vectors.center_of,
    motion.gravity_of: vectors.gravity_of,
}
SWAPS: dict[object, object] = {
    links.starting_offset: vectors.starting_offset,
    contact_rows.normal_axis: vectors.normal_axis,
    fields.accelerate: turning.accelerate,
    buoyancy.float_body: turning.float_body,
    events.record_hit: collide.record_hit,
    impacts.resolve_impact: collide.resolve_impact,
    impacts.update_contacts_of: collide.update_contacts_of,
    islands.choose_methods: choose_methods,
    # These know nothing of coordinates.
    **{same: same for same in (patches.find_patches, pack_hinges, islands.list_incident_joints, islands.flood_island)},
    **{same: same for same in (impacts.chain_pair, impacts.end_leg, timing.separation_and_speed, events.record_touch)},
    **{same: same for same in (overlaps.solve_separations, overlaps.follow_joints)},
}
TWINNED = [links, patches, tethers, islands, impacts, timing, events, fields, overlaps]
twin = Twins(__name__, TWINNED, COORDINATES | SWAPS)

update_joint_islands, apply_fields = twin(islands.update_joint_islands), twin(fields.apply_fields)
resolve_impacts = twin(impacts.resolve_impacts)
predict_hits = twin(events.predict_hits)
record_touches = twin(events.record_touches)
separate_overlaps = twin(overlaps.separate_overlaps)
prepare_links, warm_start_links = twin(links.prepare_links), twin(links.warm_start_links)
solve_links, commit_links = twin(links.solve_links), twin(links.commit_links)
prepare_tethers = twin(tethers.prepare_tethers)
update_tethers = twin(tethers.update_tethers)
solve_tethers = twin(tethers.solve_tethers)
within_reach, sample_field = twin(grabs.within_reach), twin(fields.sample_field)
region_mask, tension_at = twin(fields.region_mask), twin(links.tension_at)


@kernel
def blow_on_cloth(state: State3D) -> None:
    """Beyond the drag that it has on every particle, wind presses along a cloth's normal."""
    block, has_normals = state.samples[0], False
    for field in state.force_fields:
        if field.kind != WIND or not field.strength or len(state.faces) == 1:
            continue
        if not has_normals:
            find_normals(state)
        has_normals = True
        for first in range(0, len(state.bodies), LANES):
            count = min(LANES, len(state.bodies) - first)
            clear(block)
            for slot in range(count):
                lane(state.samples, slot).position = center_of(state, first + slot)
            pull, rate = sample_field(field, block.position, block.velocity, gravity_of(state), state.settings[0].time)
            block.velocity = pull / rate
            shares = region_mask(field, block.position) if field.region else where(rate > 0.0, 1.0, 1.0)
            for slot in range(count):
                press_on_cloth(state, first + slot, lane(state.samples, slot).velocity, shares[slot])
