"""The baselines that a network should beat: interpolation, linear filters, and SENSE."""

from collections.abc import Iterator
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from dprime.core.blur import gaussian_blur
from dprime.core.devices import full_precision
from dprime.core.geometry import trim
from dprime.core.sampling import aligned_span, bicubic
from dprime.core.system import without_channels
from dprime.restorers.network import MEASUREMENTS, Reconstructor, RestorerNetwork
from dprime.training.batches import Batch

GAUSSIAN_SDS = [0.25 * 2 ** (step / 4) for step in range(15)]  # from 0.25 to 2.8 pixels
REGULARISATIONS = (1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1)
WIENER_SAMPLES = 200_000
WIENER_STRIDE = 7  # shares no factor with a usual downsampling, so that every phase of its grid is seen


class BicubicInterpolation(RestorerNetwork):
    takes = "native"

    def __init__(self, *, scale: int) -> None:
        super().__init__()
        self.scale = scale

    def span(self, size: int, whole: int) -> int:
        return aligned_span(size + 4 * self.scale, whole, self.scale)

    def forward(self, images: Tensor) -> Tensor:
        return bicubic(images[:, :: self.scale, :: self.scale], images.shape[-2:])


class WienerFilter(RestorerNetwork):
    """The filter of `kernel` pixels a side, with an offset, whose output has the least MSE on training pairs."""

    taps: Tensor
    levels: Tensor

    def __init__(self, *, kernel: int = 15) -> None:
        super().__init__()
        self.receptive_field = kernel // 2
        self.register_buffer("taps", torch.zeros(kernel, kernel))
        self.register_buffer("levels", torch.zeros(2))  # taken from the input, and added to the output

    def calibrate(self, pairs: Iterator[Batch]) -> None:
        size, count = len(self.taps), 0
        products = self.taps.new_zeros(size**2 + 2, size**2 + 2, dtype=torch.float64)
        for padded, sharp in pairs:
            if not count:
                self.levels[0] = padded.mean()
            # Patches that reach past the image would teach it about repeated edge pixels.
            for lr, hr in zip(trim(padded, self.receptive_field), trim(sharp, self.receptive_field), strict=True):
                patches = lr.unfold(0, size, WIENER_STRIDE).unfold(1, size, WIENER_STRIDE).reshape(-1, size**2)
                targets = hr[::WIENER_STRIDE, ::WIENER_STRIDE].reshape(-1, 1)
                rows = torch.cat([patches - self.levels[0], torch.ones_like(targets), targets], 1).double()
                products.addmm_(rows.T, rows)
                count += len(rows)
            if count >= WIENER_SAMPLES:
                break
        solution = torch.linalg.pinv(products[:-1, :-1], hermitian=True) @ products[:-1, -1]
        self.taps.copy_(solution[:-1].view(size, size))
        self.levels[1] = solution[-1]

    def forward(self, images: Tensor) -> Tensor:
        with full_precision():
            return F.conv2d((images - self.levels[0])[:, None], self.taps[None, None])[:, 0] + self.levels[1]


class GaussianFilter(RestorerNetwork):
    """Without an `sd`, it takes the one that gives the least MSE on training pairs."""

    sd: Tensor

    def __init__(self, *, sd: float | None, radius: int) -> None:
        super().__init__()
        self.receptive_field, self.is_fitted = radius, sd is None
        self.register_buffer("sd", torch.tensor(sd or 1.0))

    def calibrate(self, pairs: Iterator[Batch]) -> None:
        if self.is_fitted:
            lr, hr = next(pairs)
            self.sd.fill_(min(GAUSSIAN_SDS, key=lambda sd: float(F.mse_loss(self._smoothed(lr, sd), hr))))

    def review(self, pairs: Batch) -> dict[str, Any]:
        note = f"Its SD is {float(self.sd):.2g} pixels, which gave the least MSE on training images."
        return {"notes": [note]} if self.is_fitted else {}

    def forward(self, images: Tensor) -> Tensor:
        return self._smoothed(images, float(self.sd))

    def _smoothed(self, images: Tensor, sd: float) -> Tensor:
        return trim(gaussian_blur(images, sd=sd, radius=self.receptive_field), self.receptive_field)


class SenseReconstruction(Reconstructor):
    """Without a `regularisation`, it takes the one that gives the least MSE on training pairs."""

    regularisation: Tensor

    def __init__(self, *, regularisation: float | None) -> None:
        super().__init__()
        self.is_fitted = regularisation is None
        self.register_buffer("regularisation", torch.tensor(regularisation or 0.0, dtype=torch.float64))

    def calibrate(self, pairs: Iterator[Batch]) -> None:
        if self.is_fitted:
            kspace, hr = (each[:MEASUREMENTS] for each in next(pairs))
            errors = {each: float(F.mse_loss(self._solved(kspace, each), hr)) for each in REGULARISATIONS}
            self.regularisation.fill_(min(errors, key=errors.__getitem__))

    def review(self, pairs: Batch) -> dict[str, Any]:
        note = f"Its Tikhonov weight is {float(self.regularisation):g}, which gave the least MSE on training images."
        return {"notes": [note]} if self.is_fitted else {}

    def forward(self, measurement: Tensor) -> Tensor:
        return self._solved(measurement, float(self.regularisation))

    def _solved(self, measurement: Tensor, regularisation: float) -> Tensor:
        return without_channels(self.physics(measurement).A_dagger(measurement, regularisation=regularisation)).abs()
