"""Figures. The catalogue imports no plotting library, because the Snakefile reads it."""
