"""What to call each segment."""
