"""Users' image and table files, and our own stores and records."""
