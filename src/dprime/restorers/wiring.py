"""A user's model as a restorer: it gets the pixels, channels and grey range that it expects."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from dprime.core.blur import gaussian_blur
from dprime.core.devices import in_batches
from dprime.core.geometry import central
from dprime.core.sampling import aligned_span, bicubic, repeated
from dprime.errors import DprimeError
from dprime.restorers.faults import check_output, check_repeatable
from dprime.restorers.inference import apply_restorer
from dprime.restorers.model_files import PREFIX, users_weights
from dprime.restorers.network import RestorerNetwork
from dprime.restorers.tiling import in_tiles
from dprime.restorers.user_model import Model
from dprime.restorers.user_restorers import Wiring
from dprime.training.batches import Batch

HEADROOM = 0.25  # of the training images' span, on each side of it, in a window that the user leaves to us
LOCAL_MEANS = (0, 16, 8, 4, 2)
MOST_OUTSIDE = 0.002  # the share of its input that may lie outside its range
MOST_CONTEXT = 48  # pixels of the hr grid
ROUNDING = 4e-6  # of the largest value: what float32 sums differ by when their order changes


class WiredModel(RestorerNetwork):
    channels_last = False  # in memory: users' code may view its tensors as if they were contiguous
    is_thread_safe = False  # it may keep something on itself between its layers
    is_users = True
    window: Tensor
    context: Tensor  # how far an output pixel looks, or -1 if only whole images give the same output

    def __init__(self, model: Model, wiring: Wiring) -> None:
        super().__init__()
        self.model, self.scale, self.channels, self.layout = model, wiring.scale, wiring.channels, wiring.layout
        self.takes = "native" if wiring.scale > 1 else "lr"
        self.range, self.finds_window = wiring.range or (0, 1), bool(wiring.range and not wiring.window)
        self.has_range = wiring.range is not None
        self.noise_sd, self.allow, self.overlap = wiring.noise_sd, wiring.allow, wiring.overlap
        self.local_mean = 0  # the SD, in its input's pixels, of a local mean that goes round the model; 0 for none
        self.register_buffer("window", torch.tensor(wiring.window or (0, 1), dtype=torch.float32))
        self.register_buffer("context", torch.tensor(-1))
        if len(model.axes) != 4:
            raise DprimeError(f"The model's input has {len(model.axes)} axes. A batch of images with channels has 4.")
        layout, channels, tile = wiring.layout, wiring.channels, wiring.tile
        axes = dict(zip(layout, model.axes, strict=True))
        if axes["c"].fixed not in (None, channels):
            raise DprimeError(
                f"In the layout {layout}, the model's input has {axes['c'].fixed} channels, not {channels}. Set "
                "'channels', or 'layout'."
            )
        self.tile = axes["h"].fixed or tile or axes["h"].most, axes["w"].fixed or tile or axes["w"].most
        self.is_fixed = bool(axes["h"].fixed or axes["w"].fixed)

    def weights(self) -> tuple[dict[str, Tensor], dict[str, Tensor]]:
        added = {"window": self.window, "context": self.context, "local_mean": torch.tensor(self.local_mean)}
        return users_weights(self.state_dict()), added

    def load_weights(self, weights: dict[str, Tensor], wiring: dict[str, Tensor]) -> None:
        if wiring:  # version 0.1 saved the two parts as one
            self.local_mean = int(wiring.pop("local_mean"))
            weights = {PREFIX + name: value for name, value in weights.items()} | wiring
        self.load_state_dict(weights)

    def calibrate(self, pairs: Iterator[Batch]) -> None:
        given = next(pairs)[0]
        low, high = given.aminmax()
        if self.noise_sd:
            if not self.input_noise:
                raise DprimeError("Its 'noise_sd' cannot be met: the images' noise is unknown, or they have none.")
            # The images' mean goes to the middle of its range or, if it has none, zero stays zero.
            width = (self.range[1] - self.range[0]) * self.input_noise / self.noise_sd
            start = float(given.mean()) - width / 2 if self.finds_window else 0
            self.window.copy_(torch.tensor([start, start + width]))
            if self.finds_window:  # the widest local mean that brings the images within its range, if they need one
                for sd in LOCAL_MEANS:
                    self.local_mean = sd
                    if self._share_outside(given) <= MOST_OUTSIDE:
                        break
        elif self.finds_window:
            self.window.copy_(torch.stack([low - HEADROOM * (high - low), high + HEADROOM * (high - low)]))
        check_repeatable(self, given)  # before any time goes into training it

    def review(self, pairs: Batch) -> dict[str, Any]:
        given = pairs[0][: max(4, 2**17 // pairs[0][0].numel())]
        check_repeatable(self, given)
        restored = apply_restorer(self, given)
        faults = check_output(restored, given, self.allow)
        notes = [*self._what_it_is_given(given), *faults]
        if any(size and size * self.scale < side for size, side in zip(self.tile, given.shape[1:], strict=True)):
            notes.append(self._seams(given, restored))
        self.find_context(given[:2])
        return {"notes": notes, "faults": faults}

    @torch.no_grad()
    def find_context(self, images: Tensor) -> None:
        """The least with which windows give the same output as whole images, if there is one."""
        if any(self.tile):
            return
        given = self._split(images)[0]
        restored, side = self._through_model(given), min(given.shape[1:])
        contexts = range(self.scale, min(MOST_CONTEXT, (side - 16 * self.scale - 1) // 2) + 1, self.scale)
        least = bisect_left(contexts, True, key=lambda each: self._is_enough(each, given, restored))
        self.context.fill_(contexts[least] if least < len(contexts) else -1)

    def _what_it_is_given(self, given: Tensor) -> Iterator[str]:
        (low, high), (bottom, top) = self.window.tolist(), self.range
        if [low, high] != [bottom, top]:
            yield f"It is given grey levels {low:.6g} to {high:.6g}, scaled linearly to run from {bottom:g} to {top:g}."
        elif not self.has_range and (given.min() < -2 or given.max() > 2):
            yield (
                f"It is given the images' own values, from about {given.min():.3g} to {given.max():.3g}. If it was "
                "trained on others, such as 0 to 1, this result is not valid until you state those as its 'range'."
            )
        if self.input_noise is None:
            return
        noise = self.input_noise * (top - bottom) / (high - low)
        in_bytes = f" ({255 * noise:.3g}/255)" if (bottom, top) == (0, 1) and [low, high] != [0, 1] else ""
        advice = "" if self.noise_sd else " If it was trained for one level of noise, state that as 'noise_sd'."
        yield f"As it sees the images, their noise has an SD of {noise:.3g}{in_bytes}.{advice}"
        if self.local_mean:
            yield (
                f"At that scale the background would leave its range, so a local mean of SD {self.local_mean} pixels "
                f"is taken from its input and added to its output. {self._share_outside(given):.1%} of the pixels are "
                "still outside."
            )

    def _share_outside(self, images: Tensor) -> float:
        given = self._split(images[:32])[0]
        return float(((given < self.window[0]) | (given > self.window[1])).float().mean())

    def _split(self, images: Tensor) -> tuple[Tensor, Tensor]:
        """What goes through the model, and what goes round it."""
        if not self.local_mean:
            return images, images.new_zeros(()).expand_as(images)
        native = images[:, :: self.scale, :: self.scale]
        slow = gaussian_blur(native, sd=self.local_mean, radius=2 * self.local_mean) - self.window.mean()
        return repeated(native - slow, self.scale), bicubic(slow, images.shape[1:]) if self.scale > 1 else slow

    def span(self, size: int, whole: int) -> int:
        return whole if self.context < 0 else aligned_span(size + 2 * int(self.context), whole, self.scale)

    def restore_centre(self, images: Tensor, size: int) -> Tensor:
        """The local mean is taken from the whole images, so that it widens no window that the model is given."""
        given, bypassed = self._split(images)
        windows = central(given, self.span(size, images.shape[-1]))
        return central(in_batches(self._through_model, windows), size) + central(bypassed, size)

    def forward(self, images: Tensor) -> Tensor:
        given, bypassed = self._split(images)
        return self._through_model(given) + bypassed

    def _through_model(self, images: Tensor) -> Tensor:
        (low, high), (bottom, top) = self.window, self.range
        gain = (top - bottom) / (high - low)
        native = (images[:, :: self.scale, :: self.scale] - low) * gain + bottom
        tile = self.tile[0] or native.shape[1], self.tile[1] or native.shape[2]
        if not self.is_fixed:
            tile = min(tile[0], native.shape[1]), min(tile[1], native.shape[2])
        overlap = min(tile) // 4 if self.overlap is None else min(self.overlap, (min(tile) - 1) // 2)
        restored = in_tiles(self._call, native, tile=tile, overlap=overlap, scale=self.scale)
        return (restored - bottom) / gain + low

    def _call(self, images: Tensor) -> Tensor:
        axis = self.layout.index("c")
        given = torch.stack([images] * self.channels, axis)
        restored = self.model(given)
        if restored.ndim != 4 or restored.shape[axis] not in (1, self.channels):
            raise DprimeError(f"From images of {tuple(given.shape)} it gives {tuple(restored.shape)}.")
        restored = restored.mean(axis)
        if restored.shape[1:] != tuple(self.scale * side for side in images.shape[1:]):
            factor = restored.shape[-1] / images.shape[-1]
            raise DprimeError(
                f"Its scale is set to {self.scale}, but from {tuple(images.shape[1:])} pixels it gives "
                f"{tuple(restored.shape[1:])}: "
                + (
                    f"a scale of {factor:g}. Set 'scale' to that."
                    if factor.is_integer()
                    else "wrap it so that it neither crops nor pads."
                )
            )
        return restored

    def _is_enough(self, border: int, given: Tensor, restored: Tensor) -> bool:
        """Whether windows give the whole image's output, in the middle.

        Odd places and sizes expose any pooling. Central ones expose a model that treats the centre in its own way.
        """
        side = min(given.shape[1:])
        odd = [(start * self.scale, (start + middle) * self.scale + 2 * border) for start, middle in ((1, 9), (2, 14))]
        spans = {aligned_span(size + 2 * border, side, self.scale) for size in (16, side // 2)}
        for start, stop in (*odd, *(((side - span) // 2, (side + span) // 2) for span in spans)):
            try:
                part = self._through_model(given[:, start:stop, start:stop])[:, border:-border, border:-border]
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
