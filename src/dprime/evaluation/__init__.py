"""Detection on users' own images. Nothing here imports torch."""
