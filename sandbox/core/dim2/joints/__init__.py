"""The kinds of joint in 2D. Each is a function that writes rows for `core.joints` to solve."""
