"""One adapter for each peer of the solver."""
