"""Call a user's function of NumPy arrays on tensors."""

from collections.abc import Callable, Sequence
from threading import Lock
from typing import Any

import numpy as np
import torch
from torch import Tensor

from dprime.core.arrays import as_array
from dprime.core.component import UserCode
from dprime.core.devices import turn_off_tf32
from dprime.core.modules import needs_gradient
from dprime.errors import DprimeError

_ONE_AT_A_TIME = Lock()  # chunks are drawn in several threads, and a function may keep something between its lines


def call_on_arrays(
    code: UserCode,
    function: Callable[..., Any],
    *arguments: Any,
    generator: torch.Generator | None = None,
    shape: Sequence[int] | None = None,
) -> Tensor:
    """It gets copies of the tensors, then a NumPy generator seeded as `generator` is. Its result must have `shape`."""
    if needs_gradient(*(each for each in arguments if isinstance(each, Tensor))):
        raise DprimeError(f"{code.source_name} works on NumPy's arrays, so it has no gradient. Detach the images.")
    given = [as_array(each).copy() if isinstance(each, Tensor) else each for each in arguments]
    if generator is not None:
        given.append(np.random.default_rng(generator.initial_seed()))
    options = code.options if function is code.loaded else {}  # a class got them when it was made
    with _ONE_AT_A_TIME:
        values = as_array(function(*given, **options))
        result = torch.from_numpy(np.array(values, np.complex64 if np.iscomplexobj(values) else np.float32))
        turn_off_tf32()
    if shape is not None and (result.shape != tuple(shape) or result.is_complex()):
        raise DprimeError(
            f"{code.source_name} must give an array of {tuple(shape)}, not {values.dtype} of {values.shape}."
        )
    if not result.isfinite().all():
        raise DprimeError(f"{code.source_name} gives NaN or infinite values.")
    return result.to(arguments[0].device) if isinstance(arguments[0], Tensor) else result
