"""The settings of a run, and how layers of YAML become one checked `Config`."""
