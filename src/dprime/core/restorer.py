"""What turns lr images into restored ones."""

import math
from abc import abstractmethod
from typing import Any, Self

from dprime.core.component import Component
from dprime.core.system import System


class Restorer(Component):
    """The base class of the settings of all restorers. A restorer turns degraded images into better-looking ones.

    Give one to `ImageSet.restored`, which fits it to those images first if it needs that. Your own network needs no
    such class.

    Examples:
        >>> import dprime as dp
        >>> isinstance(dp.Wiener(kernel=7), dp.Restorer)
        True
    """

    @abstractmethod
    def network(self) -> Any:
        """The `RestorerNetwork` that does the work, before any training."""

    def for_system(self, system: System) -> Self:
        """With whatever it must know of the system whose images it restores."""
        return self

    def receptive_field(self, system: System) -> float:
        """How many pixels away its input affects a pixel of its output. Unless that is known, it is from anywhere."""
        return math.inf
