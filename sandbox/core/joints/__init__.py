"""The joint solver, which 2D and 3D have in common.

A joint is a few scalar constraints, called rows, which its kind writes in `dim2.joints` or `dim3.joints`. Rows
come in blocks of two (`rows`). A row may have limits, a motor and a spring (`row_bounds`, `muscles`). Dynamic bodies
that are jointed together form an island, and `islands` chooses a method for each of its joints:

- Direct: all such joints of an island are solved at once and exactly, so a light chain can carry a heavy load.
- Iterated: the joint is solved alone, by Gauss-Seidel as in Box2D. This is for islands too dense to solve directly.
- In a SIMD lane: a simple link or hinge is iterated with seven others, as in `core.fabric`. It has no block here.
- Explicit: a slow spring is applied as a plain force.

The direct blocks that have bodies in common form a system (`systems`), with one sparse matrix (`ordering`, `factor`).
In 2D, a contact that carries a heavy load joins the system as one more block, called a direct contact. In each substep
`solver` warm starts the rows and runs two passes (`passes`). The biased pass also corrects position errors. After the
bodies have moved, the relax pass removes the velocity that the correction added. `damping`, `wedges` and `line_search`
keep the direct solve stable under extreme loads. `bodies` keeps the solver's copies of the bodies. `breaking`,
`measure` and `mouse` stand apart from the solve. In 2D, a system that is a plain chain has a faster solve of its own,
in `dim2.joints.chains`.

A rotation is one number in 2D and three in 3D. So whatever touches one is a `planar_hook`: it is written here for 2D,
and `dim3.joints` has its 3D form.

The linear algebra sees only rows, but four modules do know kinds of joint. `islands` knows rods, springs, bends and
filter joints. `systems` knows which joints can be links of a plain chain, and never makes the spring of a bend
explicit. `damping` knows that hinges, welds, rods and springs carry tension. `measure` knows springs, hinges and bends.
Several modules also tell direct contacts from joints.
"""
