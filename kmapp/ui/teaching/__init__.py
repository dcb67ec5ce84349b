"""The player and the Playground's board."""
