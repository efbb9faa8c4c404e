"""The commands of `dprime`."""
