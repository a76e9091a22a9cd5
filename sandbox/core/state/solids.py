"""The geometry of 3D shapes, which are called solids.

A `Solid` has the sizes of one shape. The vertices of a hull or a mesh are a *model*, which many solids may share. Each
solid has its own `scale` for the model.
"""

from sandbox.core.state.records3d import Quaternion
from sandbox.jit import Int32, Record, Rows, Struct, Vec3

SPHERE, CAPSULE, CUBOID, PLANE, CYLINDER, HULL, TRIANGLE, MESH = range(8)
"""The values of `Solid.form`.

- `SPHERE`: a point, inflated by the radius.
- `CAPSULE`: a segment along the y axis, inflated by the radius.
- `CUBOID`: a box.
- `PLANE`: a half-space, whose normal is its y axis.
- `CYLINDER`: a round cylinder about the y axis. Its half extents are its radius, half its height, and its radius.
- `HULL`: a convex polyhedron, whose vertices are offsets from its centroid.
- `TRIANGLE`: one triangle of a mesh. Only a `Placement` has this form.
- `MESH`: a surface of triangles that is solid from both sides. Its vertices are offsets from the middle of its box.
"""


class Solid(Record):
    """The geometry of a 3D shape, in its body's frame. It has the same row as the `Shape`, which holds the radius."""

    center: Vec3
    orientation: Quaternion
    half_extents: Vec3  # The half extents of a box about the centre that holds the solid, before it is inflated.
    scale: float  # The factor on the vertices of the model.
    form: Int32  # `SPHERE`, `CAPSULE` and so on.
    model: Int32  # For a hull or a mesh, its row of `state.models` and of `Geometry.models`.


class Placement(Record):
    """A solid as it lies in the world, usually at the start of the step."""

    center: Vec3
    radius: float
    form: Int32
    model: Int32
    x: Vec3  # The solid's own x axis, as a unit vector. The axes are not filled for a sphere.
    y: Vec3  # The solid's own y axis, which is the normal of a plane.
    z: Vec3  # For a triangle, the three axes hold the offsets of its corners from `center` instead.
    half_extents: Vec3
    scale: float
    needs_manifolds: bool  # The solver for balls cannot take the contacts of this solid.


class Model(Record):
    """The rows of `Geometry` that belong to one hull or mesh. Indices within a model count from its first rows."""

    first_vertex: int
    vertex_count: int
    first_face: int
    face_count: int
    first_corner: int
    first_triangle: int
    triangle_count: int
    first_node: int
    leaf_count: int  # The number of leaves in a mesh's tree, which is a power of two.


class HullFace(Record):
    """A face of a hull, which is a convex polygon."""

    normal: Vec3  # The outward unit normal.
    distance: float  # The distance of the face's plane from the centroid.
    first: Int32  # The face's first row of `Geometry.corners`. Its corners run counter-clockwise, seen from outside.
    count: Int32


class Triangle(Record):
    """A triangle of a mesh, and its neighbours."""

    a: Int32  # The vertex at the first corner.
    b: Int32
    c: Int32
    beyond_ab: Int32  # The far vertex of the triangle that shares the edge ab, or -1 if the edge is on a border.
    beyond_bc: Int32
    beyond_ca: Int32


class TreeNode(Record):
    """A box around some triangles of a mesh.

    The tree is a complete binary tree. Node 1 is the root, and the children of node n are 2n and 2n + 1. The leaves
    divide the triangles evenly among them, in order.
    """

    low: Vec3
    high: Vec3


class Geometry(Struct):
    """The arrays of all the models, end to end. They follow from `state.models`, so no snapshot copies them."""

    models: Rows[Model]
    vertices: Rows[Vec3]
    faces: Rows[HullFace]
    corners: Rows[Int32]  # The vertices of each face in turn.
    triangles: Rows[Triangle]
    nodes: Rows[TreeNode]
