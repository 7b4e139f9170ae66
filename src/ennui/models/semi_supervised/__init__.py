"""Label propagation and label spreading."""
