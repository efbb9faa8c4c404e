"""Image sets that are simulated on demand, or read back from a store."""
