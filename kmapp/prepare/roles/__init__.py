"""What each column holds, and so whether it is fitted, describes the segments or is left out."""
