"""Homework: problems drawn from a seed, their worked keys, and marking."""
