"""Scan a template over every location, by FFT."""

from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from scipy.fft import next_fast_len
from torch import Tensor

from dprime.observers.spectra import Spectra


class Scanner:
    """A template for each lesion, scaled so that its response to noise has SD 1."""

    is_linear = True

    def __init__(self, templates: Tensor, dprimes: Tensor, mean: Tensor, pooling: str = "max") -> None:
        self.templates, self.dprimes, self.mean, self.pooling = templates, dprimes, mean, pooling
        self._filters: dict[tuple[int, int], Tensor] = {}

    @classmethod
    def of(cls, filters: Tensor, spectra: Spectra, pooling: str) -> "Scanner":
        """From the Fourier transform of each lesion's template."""
        filters = filters / (filters.abs().square() * spectra.noise).mean((1, 2), keepdim=True).sqrt()
        dprimes = (filters.conj() * spectra.transforms).real.mean((1, 2))  # at a known location
        templates = torch.fft.fftshift(torch.fft.ifft2(filters).real, (-2, -1))
        return cls(templates, dprimes, spectra.mean, pooling)

    def respond(self, images: Tensor) -> Tensor:
        """(images, lesions, height, width). A template as large as the images wraps round, as their noise does."""
        _, height, width = images.shape
        size, centred = (height, width), images - float(self.mean)
        border = 0 if self.templates.shape[1:] == size else self.templates.shape[-1] // 2
        if border:
            size = next_fast_len(height + 2 * border, real=True), next_fast_len(width + 2 * border, real=True)
            centred = F.pad(centred, (border,) * 4, mode="replicate")
        if size not in self._filters:
            rows, columns = self.templates.shape[1:]
            padded = F.pad(self.templates, (0, size[1] - columns, 0, size[0] - rows)).roll(
                (-(rows // 2), -(columns // 2)), (1, 2)
            )
            self._filters[size] = torch.fft.rfft2(padded).conj_physical().to(images.device, torch.complex64)
        responses = torch.fft.irfft2(torch.fft.rfft2(centred, size)[:, None] * self._filters[size], size)
        return responses[..., border : border + height, border : border + width]

    def evidence(self, responses: Tensor, gain: float) -> Tensor:
        """The log likelihood ratio at each location, were the responses Gaussian."""
        dprimes = (gain * self.dprimes).to(responses)[:, None, None]
        return (responses * dprimes).sub_(dprimes**2 / 2)

    def save(self, folder: Path, name: str) -> None:
        np.savez(
            folder / f"{name}.npz", templates=self.templates, dprimes=self.dprimes, mean=self.mean, pooling=self.pooling
        )

    @classmethod
    def load(cls, folder: Path, name: str) -> "Scanner":
        with np.load(folder / f"{name}.npz") as arrays:
            templates, dprimes, mean = (torch.from_numpy(arrays[key]) for key in ("templates", "dprimes", "mean"))
            return cls(templates, dprimes, mean, str(arrays["pooling"]))
