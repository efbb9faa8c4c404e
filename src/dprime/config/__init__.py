"""The settings: their types and limits, and how the layers of YAML become one checked `Config`."""
