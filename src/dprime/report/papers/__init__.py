"""All that belongs to the two papers alone: their claims, printed values and illustrations."""
