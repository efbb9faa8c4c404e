"""Breast tomosynthesis: a phantom of our own, or a user's volume, projected and reconstructed."""
