"""From images to the k-space of several coils, and back."""

from __future__ import annotations

import math
from functools import lru_cache
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor

from dprime.core.devices import full_precision, in_batches
from dprime.core.physics import KnownPhysics, conjugate_gradients
from dprime.core.system import with_channels, without_channels
from dprime.errors import DprimeError

if TYPE_CHECKING:
    from dprime.systems.mri import MRI

RING = 1.5  # the coils' distance from the centre, in half-widths of the image
MOST_ROWS_SOLVED = 256  # up to which SENSE keeps an inverse for each column


@lru_cache(maxsize=8)
def encoding_of(mask: bytes, shape: tuple[int, int], coils: int, device: torch.device) -> Encoding:
    sampled = torch.frombuffer(bytearray(mask), dtype=torch.bool).view(shape)
    return Encoding(sampled.to(device), coil_maps(shape, coils).to(device))


def coil_maps(shape: tuple[int, int], coils: int) -> Tensor:
    """Each is the field of a straight wire through the plane, as in a birdcage. A single coil sees all alike."""
    if coils == 1:
        return torch.ones(1, *shape, dtype=torch.complex64)
    y, x = ((torch.arange(side) - side // 2) / (max(shape) / 2) for side in shape)
    turns = torch.exp(2j * math.pi * torch.arange(coils) / coils)[:, None, None]
    fields = turns / (RING * turns - (x + 1j * y[:, None]))
    return fields / fields.abs().square().sum(0).sqrt()


class Encoding:
    """Images are (n, rows, columns) and k-space is (n, coils, rows, columns). Both are centred on pixel n // 2."""

    def __init__(self, mask: Tensor, coil_maps: Tensor) -> None:
        self.mask, self.coil_maps = mask, coil_maps
        # A shift on one side of a Fourier transform is a ramp of phase on the other, which costs no pass of its own.
        y, x = (torch.arange(side, dtype=torch.float64) * (side // 2) / side for side in mask.shape[-2:])
        ramp = torch.exp(2j * math.pi * (y[:, None] + x))
        self._before = coil_maps * ramp.to(coil_maps)
        self._after = mask * (ramp / ramp[len(y) // 2, len(x) // 2]).to(coil_maps)
        self._column_inverses = lru_cache(maxsize=1)(self._invert_columns)

    @property
    def objects_per_draw(self) -> int:
        """How many are measured at a time, with one draw of noise. Their k-space stays in a CPU's cache."""
        return max(1, 2**18 // self.coil_maps.numel())

    def forward(self, images: Tensor) -> Tensor:
        return torch.fft.fft2(images[:, None] * self._before, norm="ortho") * self._after

    def adjoint(self, kspace: Tensor) -> Tensor:
        return (self._coil_images(kspace) * self._before.conj()).sum(1)

    def measure(self, objects: Tensor, noise_sd: float, random: torch.Generator) -> Tensor:
        """Noise is drawn for every sample, taken or not, so that a case keeps it under any mask."""
        if objects.ndim != 3:
            raise DprimeError(f"Objects must be of (n, rows, columns), not {tuple(objects.shape)}.")
        kspace = objects.new_empty(len(objects), *self.coil_maps.shape, dtype=torch.complex64)
        step, scale = self.objects_per_draw, noise_sd * self.mask
        for start in range(0, len(objects), step):
            clean = self.forward(objects[start : start + step])
            normal = torch.randn(*clean.shape, 2, generator=random, device=random.device).to(clean.device)
            kspace[start : start + step] = clean.addcmul(torch.view_as_complex(normal), scale)
        return kspace

    def root_sum_of_squares(self, kspace: Tensor) -> Tensor:
        def combined(part: Tensor) -> Tensor:
            squares = torch.view_as_real(self._coil_images(part)).square().sum(1)
            return (squares[..., 0] + squares[..., 1]).sqrt()

        return in_batches(combined, kspace)

    def sense(self, kspace: Tensor, regularisation: float) -> Tensor:
        """The complex images x that minimise |forward(x) - kspace|^2 + regularisation |x|^2."""
        images = in_batches(self.adjoint, kspace)
        if len(self.mask) > MOST_ROWS_SOLVED or not (self.mask == self.mask[:, :1]).all():
            return in_batches(
                lambda part: conjugate_gradients(lambda x: self.adjoint(self.forward(x)) + regularisation * x, part),
                images,
            )
        # Where whole rows are sampled, each column of the image is a small system of its own.
        with full_precision():
            return (self._column_inverses(regularisation) @ images.permute(2, 1, 0).contiguous()).permute(2, 1, 0)

    def _coil_images(self, kspace: Tensor) -> Tensor:
        """But for a ramp of phase."""
        return torch.fft.ifft2(kspace * self._after.conj(), norm="ortho")

    def _invert_columns(self, regularisation: float) -> Tensor:
        identity = torch.eye(len(self.mask), dtype=torch.complex128, device=self.mask.device)
        sampled = torch.fft.fft(identity, norm="ortho")[self.mask[:, 0]]
        folding, maps = sampled.mH @ sampled, self._before.to(identity).permute(2, 0, 1)
        inverses = (torch.linalg.inv(folding * (each.mH @ each) + regularisation * identity) for each in maps)
        return torch.stack([each.to(torch.complex64) for each in inverses])


class MRIPhysics(KnownPhysics):
    """Images are (n, 2, rows, columns) and k-space is (n, 2, coils, rows, columns), with real and imaginary parts."""

    system: MRI

    def __init__(self, system: MRI, device: torch.device | str = "cpu") -> None:
        super().__init__(system)
        if not system.size:
            raise DprimeError("An MRI's physics needs the size of its images. Give it a size.")
        self._own = self._encoding = system.encoding(torch.empty(system.size, system.size, device=device))
        self.mask, self.coil_maps = self._own.mask.float().expand(1, 2, -1, -1), self._own.coil_maps[None]
        self.noise_model = SimpleNamespace(sigma=torch.tensor(system.noise_sd, device=device))

    def update(self, mask: Tensor | None = None, coil_maps: Tensor | None = None) -> None:
        """A model may put its own in place, for `A` and `A_adjoint` and for the rest of its call."""
        if mask is not None or coil_maps is not None:
            self.mask = self.mask if mask is None else mask
            self.coil_maps = self.coil_maps if coil_maps is None else coil_maps
            self._encoding = Encoding(self.mask[..., :1, :, :] if self.mask.ndim > 2 else self.mask, self.coil_maps)

    def A(self, x: Tensor, **changes: Any) -> Tensor:
        self.update(**changes)
        return with_channels(self._encoding.forward(without_channels(x)))

    def A_adjoint(self, y: Tensor, **changes: Any) -> Tensor:
        self.update(**changes)
        return with_channels(self._encoding.adjoint(without_channels(y)))

    def A_dagger(self, y: Tensor, *, regularisation: float | None = None, **_: Any) -> Tensor:
        """SENSE."""
        return with_channels(self._own.sense(without_channels(y), regularisation or self.system.regularisation))

    def complex_images(self, y: Tensor) -> Tensor:
        """The lr images before their magnitude is taken. Zero-filled ones are combined by the coils' sensitivities."""
        return self.A_dagger(y) if self.system.reconstruction == "sense" else self.A_adjoint(y)
