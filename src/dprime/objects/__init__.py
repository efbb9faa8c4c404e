"""What is imaged: backgrounds and signals."""
