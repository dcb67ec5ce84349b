"""Controls that change the analysis."""
