"""From scores to the rows of each table."""
