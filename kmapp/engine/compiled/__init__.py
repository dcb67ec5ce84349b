"""The kernels that Numba compiles, their tiles, and the threads that run them."""
