"""A paper's findings, each as tests on our own numbers."""
