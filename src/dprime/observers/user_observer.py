"""A user's own observer: a function from images to scores, or to channel outputs."""

from collections.abc import Callable
from functools import partial
from inspect import signature
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dprime.core.arrays import as_array
from dprime.core.plugins import load
from dprime.errors import DprimeError
from dprime.io.records import Settings
from dprime.observers.channels import Values

MOST_OUTPUTS = 256


def own_observer(observer: Settings, signal: Values | None) -> Callable[[NDArray[Any]], Values]:
    """From (images, rows, columns) to (images, outputs). One output is a score; more get Hotelling weights."""
    source, options = observer["source"], observer["options"]
    function = source if callable(source) else load(source)
    if not callable(function):
        raise DprimeError(f"The observer {source} must be a function of the images.")
    if hasattr(function, "state_dict"):  # a torch.nn.Module, told without importing torch
        from dprime.core.modules import call_module

        function = partial(call_module, function)
    elif "signal" in signature(function).parameters:
        options = {"signal": signal} | options

    name = source if isinstance(source, str) else getattr(source, "__name__", type(source).__name__)

    def respond(images: NDArray[Any]) -> Values:
        try:
            found = function(np.array(images, np.float32), **options)  # a copy, which it may change
            outputs = as_array(found).astype(np.float64)
        except Exception as error:
            raise DprimeError(f"The observer {name} failed on images of shape {images.shape}: {error!r}") from error
        if outputs.ndim not in (1, 2) or len(outputs) != len(images) or not 0 < outputs[0].size <= MOST_OUTPUTS:
            raise DprimeError(
                f"The observer {name} gave the shape {outputs.shape} for {len(images)} images. It must give one "
                f"score an image, or a row of up to {MOST_OUTPUTS} channel outputs."
            )
        if not np.isfinite(outputs).all():
            raise DprimeError(f"The observer {name} gave a NaN or infinite value.")
        return outputs.reshape(len(images), -1)

    return respond
