"""The Hotelling observer's weights on a few channels, for NumPy's arrays and torch's tensors alike."""

import sys
from typing import Any

import numpy as np

RIDGE = 1e-13  # as a share of each channel's variance: far under any that is real


def hotelling_weights[Array: Any](covariance: Array, differences: Array) -> Array:
    """K^-1 d for each column d of `differences`, over any leading axes. Of tensors, it has a gradient.

    The ridge keeps a channel that never varies, or that repeats another, from leaving K without an inverse.
    """
    library: Any = np if isinstance(covariance, np.ndarray) else sys.modules["torch"]
    identity = library.eye(covariance.shape[-1], dtype=covariance.dtype, device=covariance.device)
    return library.linalg.solve(covariance + identity * (RIDGE * covariance + 1e-100), differences)
