"""The memory of a world. This package declares data, and holds no algorithm.

Read `tables` first: it has the records that last from step to step, such as `Body`, `Shape` and `Joint`. Then read
`state`, whose `State` holds those tables and the working space of every stage of a step. That working space is declared
in `motion`, `collision`, `solver`, `joints` and `fabric`. `dim2` and `dim3` add what only one dimension needs, and
`records3d` widens the shared records to 3D. `solids` and `rigid3d` hold 3D shapes, rotation and manifolds, and `limbs`
holds the joints of 3D ragdolls. `swarm` and `swarm3d` hold the memory of a particle system, and `liquid` that of the
liquids. `kinds` reads the kind of a body or a joint that may be disabled.

These conventions hold throughout:

- Units are SI, and angles are in radians. Vectors are in world axes unless a comment names another frame.
- Records refer to each other by row index. Row 0 of a table is never handed out, so index 0 means "none".
- `first` and `end` delimit a range of rows, and `end` is one past the last.
- A body is *still* if it is static, asleep, or kinematic and at rest. Every other body is *moving*.
- A *fabric* is a rope, a cloth or a soft body. Its particles are small bodies, and its *links* are joints between them.
- A *block* whose fields are `Lanes` holds eight items, one in each SIMD *lane*. A *slot* numbers lanes across blocks.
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
