"""The building blocks of the core: vector maths, containers, a stopwatch and shared tolerances."""
