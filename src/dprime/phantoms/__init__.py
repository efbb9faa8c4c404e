"""Backgrounds and signals: the objects, before any imaging system."""
