"""Several runs -> a comparison."""
