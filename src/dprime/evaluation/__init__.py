"""Observers on versions of an image set, and each version against the first."""
