"""The joint solver, which solves the rows that each kind of joint writes."""
