"""What the imaging system does to an object: blur, sampling and noise."""
