"""What preparation did, and what could still mislead k-means."""
