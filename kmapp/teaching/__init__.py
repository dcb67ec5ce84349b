"""The algorithm shown at work: replays, the Playground and the race between starts."""
