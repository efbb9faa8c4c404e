"""Reader studies: freezing the images, the page, and the answers."""
