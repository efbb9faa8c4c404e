"""Studies with human readers: their frozen images, the page that shows them, and the answers."""
