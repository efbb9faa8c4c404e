"""Add up blobs on whole pixels by a few small convolutions.

A blob is a short Fourier series in its angle t: the sum over m of a_m(x) cos(2mt) + b_m(x) sin(2mt). An image
is then, for each term, a plane of impulses convolved with a_m or b_m. The kernels' tails reach across the
image, so each kernel is split in two: a band-limited tail, fitted by least squares outside a square, and the
core that remains inside it. Cores need only a small FFT, and tails only the lowest frequencies of a wide one.
"""

import math
from functools import lru_cache

import torch
import torch.nn.functional as F
from torch import Tensor

from dprime.objects.blobs import Blobs, BlobShape, add_directly

CORE = 32  # half-width of a core, and the margin of the impulse planes, in pixels
ORDERS = ((6, 0.0625), (12, 0.09), (28, 0.14))  # harmonics, and the tail's band in cycles a pixel
TOLERANCE = 3e-3  # on the relative L2 error of a blob


class HarmonicSum:
    def __init__(self, shape: BlobShape, size: int, harmonics: int, band: float, device: torch.device) -> None:
        self.shape, self.size, self.harmonics = shape, size, harmonics
        self.width = size + 2 * CORE
        furthest = size + CORE  # no pixel is further from an impulse
        period = 2 * (furthest + CORE)
        frequencies = round(band * period)
        offsets = (torch.arange(period) + period // 2) % period - period // 2
        near = offsets.abs() <= CORE
        square = near[:, None] & near

        # Past that distance, blobs fade out: a kink where the period wraps would ring through the fit.
        fade = torch.special.ndtr((furthest + 0.6 * CORE - offsets.abs()) / (CORE / 5))
        angles = torch.linspace(0, math.pi, 2 * harmonics + 5)[:-1]
        blobs = shape(offsets[:, None].float(), offsets.float(), angles[:, None, None]).mul_(fade[:, None] * fade)
        terms = self._terms(angles)
        kernels = torch.tensordot(terms / terms.square().sum(1, keepdim=True), blobs, 1)
        tails = _fit_tails(kernels * ~square, near, frequencies)
        cores = torch.zeros(len(terms), self.width, self.width)
        wrapped = offsets[near] % self.width
        cores[:, wrapped[:, None], wrapped] = (kernels[:, square] - tails[:, square]).unflatten(1, (len(wrapped), -1))

        share = (1 - offsets.abs() / furthest).clamp_min(0).sqrt()  # far offsets are rare in an image
        residual = torch.tensordot(terms.T, torch.where(square, kernels, tails, out=kernels), 1).sub_(blobs)
        self.error = float(residual.mul_(share[:, None] * share).norm() / blobs.norm())

        # Blobs are symmetric about their centre, so the spectra are real.
        self.core_spectra = torch.fft.rfft2(cores).real.mT.repeat_interleave(2, -1)[:, None].to(device)
        self.core_waves = _interleaved(_waves(self.width, self.width // 2 + 1, self.width)).to(device)
        waves = _waves(period, frequencies, period)
        both_signs = torch.cat([waves, waves.conj()], 1)
        spectra = (both_signs.T @ _complex(tails @ _interleaved(waves))).real / period**2
        spectra[:, ::frequencies] /= 2  # row 0 is listed under both signs
        spectra[:, :, 1:] *= 2  # each column stands for its mirror image too
        self.tail_spectra = spectra.repeat_interleave(2, -1)[:, None].to(device)
        self.tail_waves = _interleaved(waves[: self.width]).to(device)
        self.along_y = torch.cat([waves.real, waves.imag], 1)[: self.width].T.contiguous().to(device)
        self.to_rows = both_signs[CORE : CORE + size].conj_physical().to(device)

    def __call__(self, blobs: Blobs, count: int) -> Tensor:
        """`count` images. Blobs must lie on whole pixels."""
        device = blobs.x.device
        y, x = blobs.y.int() + CORE, blobs.x.int() + CORE
        outside = (torch.minimum(y, x) < 0) | (torch.maximum(y, x) >= self.width)
        # Sort by row of the impulse planes. Blobs off the planes, about one an image, go last.
        rows = torch.arange(count * self.width + 1, dtype=torch.int32, device=device)
        row, order = torch.where(outside, rows[-1], blobs.image.int() * self.width + y).sort(stable=True)
        x, angle = x.index_select(0, order), blobs.angle.index_select(0, order)
        row_starts = torch.searchsorted(row, rows, out_int32=True)
        image_starts = row_starts[:: self.width].tolist()

        images = torch.empty(count, self.size, self.size, device=device)
        batch = 250 if images.is_cuda else 1  # a CPU does best on what fits its cache
        for first in range(0, count, batch):
            last = min(first + batch, count)
            part = slice(image_starts[first], image_starts[last])
            starts = row_starts[first * self.width : last * self.width] - part.start
            transforms = self._along_x(x[part], self._terms(angle[part]), row[part] - first * self.width, starts)
            images[first:last] = self._convolve(*transforms)
        add_directly(images, blobs.select(order[image_starts[-1] :]), self.shape)
        return images

    def _terms(self, angles: Tensor) -> Tensor:
        phase = torch.arange(0, 2 * self.harmonics + 1, 2, dtype=angles.dtype, device=angles.device)[:, None] * angles
        return torch.cat([phase.cos(), phase[1:].sin()])

    def _along_x(self, x: Tensor, weights: Tensor, row: Tensor, row_starts: Tensor) -> tuple[Tensor, Tensor]:
        """The Fourier transform of each row of each term's impulses: for the cores, and for the tails."""
        shape = len(weights), -1, self.width
        if x.is_cuda:
            planes = weights.new_zeros(len(weights), len(row_starts) * self.width)
            planes = planes.index_add_(1, row * self.width + x, weights).view(*shape, self.width)
            return torch.fft.rfft(planes), planes @ self.tail_waves
        # A row holds few impulses, so a CPU is faster at adding up their tabled waves.
        terms = torch.arange(len(weights), dtype=torch.int32)
        columns, starts = x.repeat(len(terms)), (row_starts + len(x) * terms[:, None]).flatten()
        cores, tails = (
            F.embedding_bag(columns, waves, starts, mode="sum", per_sample_weights=weights.flatten()).view(
                *shape, waves.shape[1]
            )
            for waves in (self.core_waves, self.tail_waves)
        )
        return _complex(cores), tails

    def _convolve(self, core_rows: Tensor, tail_rows: Tensor) -> Tensor:
        field = slice(CORE, CORE + self.size)
        spectra = _interleaved(torch.fft.fft(core_rows.mT))
        total = _complex(spectra.mul_(self.core_spectra).sum(0))
        cores = torch.fft.irfft(torch.fft.ifft(total).mT[:, field], self.width)[..., field]

        even, odd = _complex(self.along_y @ tail_rows).chunk(2, -2)
        spectra = _interleaved(torch.cat([even.add(odd, alpha=1j), even.add(odd, alpha=-1j)], -2))
        total = _complex(spectra.mul_(self.tail_spectra).sum(0))
        return cores + _interleaved(self.to_rows @ total) @ self.tail_waves[field].T


def _complex(interleaved: Tensor) -> Tensor:
    return torch.view_as_complex(interleaved.unflatten(-1, (-1, 2)))


def _interleaved(values: Tensor) -> Tensor:
    return torch.view_as_real(values).flatten(-2)


def _waves(pixels: int, frequencies: int, period: int) -> Tensor:
    """exp(-2 pi i x k / period), indexed [x, k]."""
    x = torch.arange(pixels, dtype=torch.float64)
    return torch.exp(-2j * math.pi / period * x[:, None] * torch.arange(frequencies)).to(torch.complex64)


def _fit_tails(outer: Tensor, near: Tensor, frequencies: int) -> Tensor:
    """The band-limited functions closest to `outer` outside the square `near` x `near`."""
    waves = _waves(len(near), frequencies, len(near))
    basis = torch.linalg.qr(torch.cat([waves.real, waves.imag[:, 1:]], 1).double()).Q
    # Slepian's functions are orthogonal inside the square too, which makes the normal equations diagonal.
    inside, rotation = torch.linalg.eigh(basis[near].T @ basis[near])
    slepian = (basis @ rotation).float()
    gain = 1 / (1 + 1e-6 - inside[:, None] * inside)
    return slepian @ (slepian.T @ (outer @ slepian) * gain.float()) @ slepian.T


@lru_cache(maxsize=4)
def harmonic_sum(shape: BlobShape, size: int, device: torch.device) -> HarmonicSum | None:
    """The cheapest expansion that is accurate for this shape, or None if none is."""
    candidates = (HarmonicSum(shape, size, harmonics, band, device) for harmonics, band in ORDERS)
    return next((candidate for candidate in candidates if candidate.error < TOLERANCE), None)
