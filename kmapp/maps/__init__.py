"""Rows and trees laid out in two or three dimensions."""
