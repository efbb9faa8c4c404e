"""A user's observer: a function from images to scores, or to channel outputs."""

from __future__ import annotations

from functools import partial
from inspect import signature
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from dprime.core.arrays import Values, as_array
from dprime.core.component import UserCode
from dprime.core.observer import Scorer
from dprime.errors import DprimeError
from dprime.observers.channelised import FewOutputs, Respond
from dprime.observers.channels import View

if TYPE_CHECKING:
    from dprime.observers.hotelling import SecondOrder, Templates

MOST_OUTPUTS = 256


class PythonObserver(UserCode, FewOutputs):
    """`source` takes (images, rows, columns). One output for each image is a score, and more get Hotelling weights."""

    needs_signal: ClassVar[bool] = True
    weighs_pixels: ClassVar[bool] = False

    describe = FewOutputs.describe

    def describe_channels(self) -> str:
        return UserCode.describe(self)

    def features(self, view: View) -> Scorer:
        import torch

        respond = self.respond(view)
        return lambda images: torch.from_numpy(respond(images.cpu().numpy())).to(images.device)

    def templates(self, classes: SecondOrder, view: View) -> Templates:
        found = classes.weigh_channels(self.internal_noise)
        if len(classes.covariance) == 1:  # a score stands as it is, and is never flipped
            found.weights = found.weights.new_ones(1, 1)
            found.noise = float(self.internal_noise * classes.covariance) ** 0.5
        return found

    def respond(self, view: View) -> Respond:
        function, options, name = self.loaded, self.options, self.source_name
        if not callable(function):
            raise DprimeError(f"The observer {name} must be a function of the images.")
        if hasattr(function, "state_dict"):  # a torch.nn.Module, told without importing torch
            from dprime.core.modules import call_module

            function = partial(call_module, function)
        elif "signal" in signature(function).parameters:
            options = {"signal": view.signal} | options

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
