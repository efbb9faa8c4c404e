"""What turns an object into an image: forward models, noise and reconstruction."""
