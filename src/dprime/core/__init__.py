"""The types that carry a study, and what all of the package uses. Its settings import no torch."""
