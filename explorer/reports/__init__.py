"""Reports of stored runs and comparisons, which a worker makes."""
