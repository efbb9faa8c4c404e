"""Mistakes in how a model is wired up, which would otherwise pass for its effect on detection."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from dprime.core.blur import gaussian_blur
from dprime.core.geometry import trim
from dprime.errors import DprimeError

LARGEST_SHIFT = 0.2  # pixels. Mixing up two conventions of resampling gives 0.5 or more
MOST_CLIPPED = 0.002  # of the pixels
ROUNDING = 1e-5  # of the largest value: more than two runs of the same sums differ by on a GPU


def check_output(restored: Tensor, given: Tensor, allow: Sequence[str]) -> list[str]:
    """Refuse output that is not `given` restored, pixel for pixel. Gives a note on each fault in `allow`."""
    if not restored.isfinite().all():
        raise DprimeError("Its output holds NaN or infinite values.")
    faults = {"clipping": _clipping(restored, given), "levels": _levels(restored, given)}
    faults["shift"] = _shift(restored, given)
    for name, fault in faults.items():
        if fault and name not in allow:
            raise DprimeError(f"{fault} If that is part of what you want to judge, add {name} to its 'allow'.")
    return [fault for fault in faults.values() if fault]


@torch.no_grad()
def check_repeatable(restorer: Callable[[Tensor], Tensor], given: Tensor, harmless: float = 0.0) -> None:
    """Refuse a model whose output for an image is not always the same. Its AUC would depend on how it was batched.

    A change of up to `harmless` grey levels passes, as an iterative solver's tolerance makes it.
    """
    image, others = given[:1], given[1:4]
    # As unlike the first companions as images can be that are still within the same grey levels.
    unlike = (others.flip(1) - others.mean()) / 4 + given.mean() + given.std()
    first = restorer(torch.cat([image, others]))
    later = {
        "from one call to the next": restorer(torch.cat([image, others]))[0],
        "with the other images in its batch": restorer(torch.cat([image, unlike]))[0],
        "with the calls before it": restorer(torch.cat([image, others]))[0],
    }
    tolerances = dict.fromkeys(later, ROUNDING * float(first.abs().max()))
    # Another size of batch may take another algorithm, which rounds otherwise.
    later["with the size of its batch, or its place there"] = restorer(torch.cat([others[:1], image]))[-1]
    for how, output in later.items():
        if (change := float((output - first[0]).abs().max())) > max(
            harmless, tolerances.get(how, 0.02 * float(given.std()))
        ):
            raise DprimeError(
                f"Its output for one image changes {how}, by up to {change:.2g} grey levels. That is how batch "
                "normalisation and dropout act in training mode: call .eval() before you export or wrap it. Seed a "
                "model that draws random numbers, and normalise each image by its own values alone."
            )


def _clipping(restored: Tensor, given: Tensor) -> str | None:
    for end, limit in (("lowest", torch.amin), ("highest", torch.amax)):
        after, before = (float((each == limit(each)).float().mean()) for each in (restored, given))
        if after - before > MOST_CLIPPED:
            return (
                f"Its output is clipped: {after:.1%} of the pixels have its {end} value, {float(limit(restored)):.4g}. "
                f"The images span {float(given.min()):.4g} to {float(given.max()):.4g}; "
                "check 'range', 'window' and 'noise_sd'."
            )
    return None


def _levels(restored: Tensor, given: Tensor) -> str | None:
    (sd, mean), (given_sd, given_mean) = (map(float, torch.std_mean(_smooth(each))) for each in (restored, given))
    if abs(mean - given_mean) > 0.5 * float(given.std()) or not given_sd / 3 < sd < 3 * given_sd:
        return (
            f"Its output has other grey levels than its input: a mean of {mean:.4g} for {given_mean:.4g}, and "
            f"{sd / given_sd:.2g} times the contrast. Check 'range', and that it gives the image, not a residual."
        )
    return None


def _shift(restored: Tensor, given: Tensor) -> str | None:
    """Lucas and Kanade's estimate: a shifted image is the image plus a multiple of its gradient."""
    output, source = (each - each.mean((1, 2), keepdim=True) for each in (_smooth(restored), _smooth(given)))
    turned = [source.flip(axes) for axes in ([1], [2], [1, 2])]
    if source.shape[1] == source.shape[2]:
        turned.append(source.mT)
    likeness, *others = (
        float(torch.cosine_similarity(output.flatten(), each.flatten(), 0)) for each in (source, *turned)
    )
    if likeness < max(0.5, max(others) - 0.01):
        return "Its output does not line up with its input: it is flipped, transposed or shifted far."
    # Both gradients count alike, which keeps the estimate right up to a few pixels.
    terms = torch.stack([source, *torch.gradient((source + output) / 2, dim=(1, 2))], -1).flatten(1, 2)
    fits = (torch.linalg.pinv(terms.mT @ terms) @ terms.mT @ output.flatten(1)[..., None])[:, 1:, 0]
    shift, error = -fits.mean(0), (fits.std(0) / len(fits) ** 0.5 if len(fits) > 1 else 0)
    if (shift.abs() - 3 * error > LARGEST_SHIFT).any():
        return "Its output is shifted by about {:+z.1f} rows and {:+z.1f} columns.".format(*shift.tolist())
    return None


def _smooth(images: Tensor) -> Tensor:
    """Without the detail that a restorer is meant to change, and without the edges."""
    return trim(gaussian_blur(images.double(), sd=2), min(6, min(images.shape[1:]) // 4))
