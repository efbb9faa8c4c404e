"""What tells the versions of the images apart, and which are compared."""

import math
from collections.abc import Iterable, Sequence
from numbers import Real
from typing import Any, NamedTuple

from dprime.errors import DprimeError


class Label(NamedTuple):
    name: str
    dose: float | None = None  # in any unit, the same for all

    def __str__(self) -> str:
        return str(self.name) if self.dose is None else f"{self.name} at dose {self.dose:g}"

    @property
    def cells(self) -> dict[str, Any]:
        """For a table's row."""
        return {} if self.dose is None else {"dose": self.dose}

    def reference(self, labels: Sequence["Label"]) -> "Label | None":
        """The version that it is compared with: the one of the first name, at its own dose."""
        other = Label(labels[0].name, self.dose)
        return other if other != self and other in labels else None


def labels_of(keys: Iterable[Any]) -> list[Label]:
    """Each key is a name, or a name and a dose."""
    labels = [Label(*key) if isinstance(key, tuple) and len(key) == 2 else Label(key) for key in keys]
    for label in labels:
        if (label.dose is None) != (labels[0].dose is None):
            raise DprimeError(f"Give a dose for every version or for none: {labels[0]} and {label} differ in that.")
        if label.dose is not None and not (isinstance(label.dose, Real) and 0 < label.dose < math.inf):
            raise DprimeError(f"The dose of {label.name} must be a number above 0, not {label.dose!r}.")
        if labels.count(label) > 1:
            raise DprimeError(f"There are two versions called {label}.")
    return labels
