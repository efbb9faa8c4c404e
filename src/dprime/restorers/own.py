"""A user's model as a restorer: it gets the pixels, channels and grey range that it expects."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from dprime.degradation.sampling import aligned_span
from dprime.errors import DprimeError
from dprime.restorers.base import Restorer
from dprime.restorers.faults import check_output
from dprime.restorers.inference import apply_restorer
from dprime.restorers.model_files import Model, from_export, from_onnx, from_python, load_weights
from dprime.restorers.tiling import in_tiles
from dprime.training.batches import Batch

HEADROOM = 0.25  # of the training images' span, on each side of it, in a window that the user leaves to us
CONTEXTS = (4, 8, 12, 16, 24, 32)  # pixels of the hr grid
ROUNDING = 4e-6  # of the largest value: what float32 sums differ by when their order changes


class OwnRestorer(Restorer):
    channels_last = False  # in memory: users' code may view its tensors as if they were contiguous
    window: Tensor
    context: Tensor  # how far an output pixel looks, or -1 if only whole images give the same output

    def __init__(
        self,
        model: Model,
        *,
        scale: int,
        channels: int = 1,
        layout: str = "nchw",
        range: Sequence[float] | None = None,
        window: Sequence[float] | None = None,
        tile: int | None = None,
        overlap: int | None = None,
        allow: Sequence[str] = (),
    ) -> None:
        super().__init__()
        self.model, self.scale, self.channels, self.layout, self.allow = model, scale, channels, layout, allow
        self.takes = "native" if scale > 1 else "lr"
        self.range, self.finds_window = range or (0, 1), bool(range and not window)
        self.register_buffer("window", torch.tensor(window or (0, 1), dtype=torch.float32))
        self.register_buffer("context", torch.tensor(-1))
        fixed = dict(zip(layout, model.sizes, strict=True))
        if fixed["c"] not in (None, channels):
            raise DprimeError(
                f"The model's input is {model.sizes}, so in the layout {layout} it has {fixed['c']} channels, "
                f"not {channels}. Set 'channels', or 'layout'."
            )
        self.batch, self.tile = fixed["n"], (fixed["h"] or tile, fixed["w"] or tile)
        self.overlap, self.is_fixed = overlap, bool(fixed["h"] or fixed["w"])

    def calibrate(self, pairs: Iterator[Batch]) -> None:
        low, high = next(pairs)[0].aminmax()
        if self.finds_window:
            self.window.copy_(torch.stack([low - HEADROOM * (high - low), high + HEADROOM * (high - low)]))

    def review(self, pairs: Batch) -> dict[str, Any]:
        given = pairs[0][: max(2, 2**19 // pairs[0][0].numel())]
        restored = apply_restorer(self, given)
        notes = check_output(restored, given, self.allow)
        if self.window.tolist() != list(self.range):
            notes.insert(
                0, "It is given grey levels {:.4g} to {:.4g} as {:g} to {:g}.".format(*self.window, *self.range)
            )
        if any(size and size * self.scale < side for size, side in zip(self.tile, given.shape[1:], strict=True)):
            notes.append(self._seams(given, restored))
        elif not any(self.tile):
            self.context.fill_(next((each for each in CONTEXTS if self._is_enough(each, given[:2], restored[:2])), -1))
        return {"notes": notes}

    def span(self, size: int, whole: int) -> int:
        return whole if self.context < 0 else aligned_span(size + 2 * int(self.context), whole, self.scale)

    def forward(self, images: Tensor) -> Tensor:
        (low, high), (bottom, top) = self.window, self.range
        gain = (top - bottom) / (high - low)
        native = (images[:, :: self.scale, :: self.scale] - low) * gain + bottom
        tile = self.tile[0] or native.shape[1], self.tile[1] or native.shape[2]
        if not self.is_fixed:
            tile = min(tile[0], native.shape[1]), min(tile[1], native.shape[2])
        overlap = min(tile) // 4 if self.overlap is None else min(self.overlap, (min(tile) - 1) // 2)
        return (in_tiles(self._in_batches, native, tile=tile, overlap=overlap, scale=self.scale) - bottom) / gain + low

    def _in_batches(self, images: Tensor) -> Tensor:
        size = self.batch or len(images)
        filled = F.pad(images, (0, 0, 0, 0, 0, -len(images) % size))
        return torch.cat([self._call(part) for part in filled.split(size)])[: len(images)]

    def _call(self, images: Tensor) -> Tensor:
        axis = self.layout.index("c")
        given = torch.stack([images] * self.channels, axis)
        try:
            output = self.model(given)
        except torch.OutOfMemoryError:
            raise DprimeError(f"It runs out of memory on images of {tuple(given.shape)}. Set 'tile'.") from None
        except Exception as error:  # the user's own code, or its runtime
            cause = (str(error).strip().splitlines() or [""])[0]
            raise DprimeError(f"It fails on images of {tuple(given.shape)}: {type(error).__name__}: {cause}") from error
        if isinstance(output, list | tuple | dict):
            if len(output) != 1:
                raise DprimeError(
                    f"It gives {len(output)} outputs. Wrap it so that it gives the restored images alone."
                )
            (output,) = output.values() if isinstance(output, dict) else output
        restored = torch.as_tensor(output).to(images)
        if restored.ndim != 4 or len(restored) != len(given) or restored.shape[axis] not in (1, self.channels):
            raise DprimeError(f"From images of {tuple(given.shape)} it gives {tuple(restored.shape)}.")
        restored = restored.mean(axis)
        if restored.shape[1:] != tuple(self.scale * side for side in images.shape[1:]):
            factor = restored.shape[-1] / images.shape[-1]
            raise DprimeError(
                f"Its scale is set to {self.scale}, but from {tuple(images.shape[1:])} pixels it gives "
                f"{tuple(restored.shape[1:])}: "
                + (f"a scale of {factor:g}." if factor.is_integer() else "wrap it so that it neither crops nor pads.")
            )
        return restored

    def _is_enough(self, context: int, given: Tensor, restored: Tensor) -> bool:
        """Whether windows give the whole image's output, in the middle. Odd places and sizes expose any pooling."""
        border = math.ceil(context / self.scale) * self.scale
        for start, middle in ((self.scale, 9 * self.scale), (2 * self.scale, 14 * self.scale)):
            stop = start + middle + 2 * border
            if stop >= min(given.shape[1:]):
                return False
            try:
                part = apply_restorer(self, given[:, start:stop, start:stop])[:, border:-border, border:-border]
            except DprimeError:  # it takes only some sizes
                return False
            inner = slice(start + border, stop - border)
            if (part - restored[:, inner, inner]).abs().max() > ROUNDING * restored.abs().max():
                return False
        return True

    def _seams(self, given: Tensor, restored: Tensor) -> str:
        """Move the image under the tiles, and see what changes away from its edges."""
        step = self.scale * max(1, min(size for size in self.tile if size) // 4)
        moved = apply_restorer(self, F.pad(given, (step, 0, step, 0), mode="replicate"))[:, step:, step:]
        change = (moved - restored)[:, step:-step, step:-step].square().mean().sqrt()
        return f"It runs in tiles. Placing them otherwise changes its output by {float(change):.2g} RMS."


def python_restorer(
    *, source: str, options: dict[str, Any], weights: str | None, weights_key: str | None, **wiring: Any
) -> OwnRestorer:
    model = from_python(source, options)
    if weights:
        load_weights(model, weights, weights_key)
    return OwnRestorer(model, **wiring)


def exported_restorer(*, file: str, **wiring: Any) -> OwnRestorer:
    return OwnRestorer(from_export(file), **wiring)


def onnx_restorer(*, file: str, **wiring: Any) -> OwnRestorer:
    return OwnRestorer(from_onnx(file), **wiring)
