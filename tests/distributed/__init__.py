"""A package, so that the cluster, which is never quite idle, ends with these tests."""
