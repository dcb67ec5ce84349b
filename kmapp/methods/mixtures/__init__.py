"""Methods with a likelihood: each row has a probability for each cluster, and BIC chooses k."""
