"""Runs compiled kernels on gfxsim, and compares them with the same source on the CPU."""
