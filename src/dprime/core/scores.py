"""What every observer ends in, whether a model or a person."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from dprime.core.arrays import Numbers, Values
from dprime.errors import DprimeError

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Scores:
    """An observer's scores, as one long table with a row for each image. A column that does not apply is None.

    Args:
        label: The class of each image, 0 or 1, as an array of shape (n,).
        score: The score of each image, which is higher for class 1.
        case: Rows that share a value here are not independent.
        located: In a search, whether the observer pointed at the signal.
        twins: If true, the second half of the rows are the cases of the first half again, under the other class.

    Examples:
        >>> import numpy as np
        >>> import dprime as dp
        >>> scores = dp.Scores(np.array([0, 1, 1]), np.array([0.2, 0.9, 0.4]))
        >>> scores.of_class(1).score.tolist()
        [0.9, 0.4]
    """

    label: Numbers
    score: Values
    case: NDArray[Any] | None = None
    located: NDArray[np.bool_] | None = None
    twins: bool = False

    def __post_init__(self) -> None:
        if not np.isfinite(self.score).all():
            raise DprimeError("An observer's scores are NaN or infinite: its images hold such values, or it diverged.")

    def of_class(self, label: int) -> "Scores":
        """The rows of the absent images (0), or of the present ones (1)."""
        columns: dict[str, Any] = {name: values[self.label == label] for name, values in self._columns().items()}
        return Scores(**columns)

    def by_class(self) -> tuple[Values, Values]:
        """The absent images' scores, and the present ones'. Twins are in the order of their cases in both."""
        if not self.twins:
            return self.score[self.label == 0], self.score[self.label == 1]
        rows = np.argsort(np.tile(np.arange(len(self.label) // 2), 2) + len(self.label) * self.label)
        absent, present = np.split(self.score[rows], 2)
        return absent, present

    def table(self) -> "pd.DataFrame":
        """As a pandas table."""
        import pandas as pd

        return pd.DataFrame(self._columns())

    def _columns(self) -> dict[str, NDArray[Any]]:
        return {name: values for name, values in vars(self).items() if isinstance(values, np.ndarray)}
