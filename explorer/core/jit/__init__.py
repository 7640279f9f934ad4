"""numba decorators, and the intrinsics and random generator that kernels call."""
