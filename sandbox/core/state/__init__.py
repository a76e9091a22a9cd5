"""The memory of a world. This package declares data, and holds no algorithm.

`tables.py` has the records that last from step to step, and `state.py` the struct that holds everything.
"""

from sandbox.core.state.collision import Bounds
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.dim3 import State3D
from sandbox.core.state.joints import JointBlock
from sandbox.core.state.records3d import Body3D, Bounds3D, Contact3D, Joint3D, JointBlock3D
from sandbox.core.state.state import State
from sandbox.core.state.swarm import SwarmState, SwarmState2D
from sandbox.core.state.swarm3d import SwarmState3D
from sandbox.core.state.tables import Body, Contact, Joint
from sandbox.jit import VARIANTS, Variant, Vec, Vec3

# A kernel that takes a `State` or a `SwarmState` is compiled twice, with these annotations replaced.
_RECORDS_3D = {Body: Body3D, Bounds: Bounds3D, Contact: Contact3D, Joint: Joint3D, JointBlock: JointBlock3D}
VARIANTS.append(Variant("2d", {State: State2D, SwarmState: SwarmState2D}))
VARIANTS.append(Variant("3d", {State: State3D, SwarmState: SwarmState3D, Vec: Vec3, **_RECORDS_3D}))
