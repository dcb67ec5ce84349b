"""What each slide and sheet says."""
