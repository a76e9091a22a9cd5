"""The kinds of joint in 2D. Each kind is a function that writes rows for `core.joints` to solve.

A row has a value C, which is a function of the bodies' poses, and a Jacobian, which gives dC/dt from their velocities.
Each module derives its rows in this notation, for bodies a and b:

- x, θ, v and ω are a body's centre of mass, angle, velocity and angular velocity.
- r is an anchor: the vector from a centre of mass to the joint's point on that body, along the world's axes.
- d = (x_b + r_b) - (x_a + r_a) is the offset between the joint's two points.

`rows` writes the two common Jacobians, `kinds` dispatches on the kind, and `methods` chooses how each joint is solved.
`chains` solves the systems that are plain chains of hinges and rods.
"""
