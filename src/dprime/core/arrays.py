"""The types of arrays, and tensors as NumPy arrays without importing torch."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float64]
Numbers = NDArray[np.intp]


def as_array(values: Any) -> NDArray[Any]:
    """Whatever NumPy takes, and tensors that it does not: those in bfloat16, on a GPU, or with a gradient."""
    if isinstance(values, list | tuple) and values and hasattr(values[0], "detach"):
        return np.array([as_array(each) for each in values])
    if hasattr(values, "detach"):
        is_short = values.is_floating_point() and values.element_size() < 4
        values = values.detach().cpu().float() if is_short else values.detach().cpu()
    return np.asarray(values)
