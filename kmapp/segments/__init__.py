"""Who is in each segment, in the user's own units."""
