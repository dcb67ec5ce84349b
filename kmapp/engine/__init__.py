"""k-means on arrays: kernels, Lloyd's loop, seeding, refinement and silhouettes."""
