"""Observers: each turns an image into a score, higher for class 1."""
