"""One module for each family of benchmarks, and what they share."""
