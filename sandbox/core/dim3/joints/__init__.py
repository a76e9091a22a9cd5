"""The 3D part of the joint solver, `core.joints`. The module `hooks` lists what that solver calls.

`rows` writes the rows of each kind of joint. `bodies` gives the solver bodies their rotation, with the help of
`tensors`. `springs` knows how strong a spring is, and `forces` reads the results. `methods` chooses how each joint is
solved: by the shared solver, or if it belongs to a ragdoll, eight at a time in `limbs`. `crushing` switches
off a contact that would crush a jointed body, and `closing` lets joints follow a body that has been displaced.
"""
