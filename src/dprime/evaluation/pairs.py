"""Check that versions which are said to be paired show the same cases, in the same order and the same way up."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dprime.core.arrays import Values
from dprime.errors import DprimeError
from dprime.evaluation.versions import ImageVersion
from dprime.io.stack import Images, Stack

THUMBNAIL = 16  # pixels a side. Restoration hardly changes an image at this scale
MOST_IMAGES = 1000  # of a class, that are compared

# Each way in which images may have been turned, and how to turn them back.
TURNS: dict[str, Callable[[NDArray[Any]], NDArray[Any]]] = {
    "upside down": lambda images: images[..., ::-1, :],
    "mirrored left to right": lambda images: images[..., ::-1],
    "turned by 180 degrees": lambda images: images[..., ::-1, ::-1],
    "transposed": lambda images: images.swapaxes(-2, -1),
    "turned anticlockwise": lambda images: np.rot90(images, -1, (-2, -1)),
    "turned clockwise": lambda images: np.rot90(images, 1, (-2, -1)),
    "transposed and turned by 180 degrees": lambda images: images[..., ::-1, ::-1].swapaxes(-2, -1),
}


def check_counts(versions: Sequence[ImageVersion]) -> None:
    first, named = versions[0], [each for each in versions if each.ids]
    for other in versions:
        if other.counts != first.counts:
            raise DprimeError(
                f"Paired versions need the same cases, but {other.name} has {other.counts} images (absent, present) "
                f"and {first.name} has {first.counts}."
            )
        if other.ids and other.ids != named[0].ids:
            raise DprimeError(
                f"Paired versions need the same order, but {other.name}'s case ids are not {named[0].name}'s."
            )


def check_pairs(versions: Sequence[ImageVersion]) -> None:
    first, *others = versions
    side = min(THUMBNAIL, *(size for version in versions for size in version.shape))
    for label, reference in enumerate(first.stacks if others else ()):
        theirs = _thumbnails(reference.parts(0, MOST_IMAGES), side) * np.sign(first.slope)
        for version in others:
            _check_stack(version.stacks[label], np.sign(version.slope), reference, theirs)


def _check_stack(stack: Stack, sign: float, reference: Stack, theirs: Values) -> None:
    ours = sign * _thumbnails(stack.parts(0, MOST_IMAGES), theirs.shape[-1])
    likeness = _likeness(ours, theirs)
    strays = _strays(likeness)
    # A symmetric object matches itself either way up, so a turn counts only if it matches clearly better.
    turned = {name: _likeness(turn(ours), theirs) for name, turn in TURNS.items()}
    way = max(turned, key=lambda name: turned[name].trace())
    is_turned = _are_alike(turned[way]) and turned[way].trace() > 2 * likeness.trace()
    if _are_alike(likeness) and not len(strays) and not is_turned:
        return

    start = f"The pairs do not match: the images of {stack.name}"
    if is_turned:
        raise DprimeError(f"{start} are {way}, beside those of {reference.name}. Save both the same way up.")
    last = sign * _thumbnails(stack.parts(max(0, len(stack) - MOST_IMAGES)), theirs.shape[-1])
    backwards = _likeness(last[::-1], theirs)
    if _are_alike(backwards) and not len(_strays(backwards)):
        raise DprimeError(
            f"{start} are those of {reference.name} in reverse order. Slices that state their position are read in "
            "order of it. To reverse a set, add [::-1] to its path."
        )
    if len(strays):
        raise DprimeError(
            f"{start} are in another order than those of {reference.name}: its image {strays[0]} (from 0) is the "
            f"other's image {likeness[strays[0]].argmax()}. Put them in one order, or leave out --paired."
        )
    raise DprimeError(
        f"{start} share neither background nor noise with those of {reference.name}. If they are separate scans, "
        "leave out --paired."
    )


def _thumbnails(parts: Iterable[Images], side: int) -> Values:
    """Less their mean image and their own levels, so that only what sets each case apart is left."""

    def averaging(size: int) -> Images:
        bins = (np.arange(size) + 0.5) * side // size == np.arange(side)[:, None]
        return (bins / bins.sum(1, keepdims=True)).astype(np.float32)

    small = np.concatenate(
        [averaging(part.shape[1]) @ part @ averaging(part.shape[2]).T for part in parts], dtype=float
    )
    small -= small.mean(0)
    return small - small.mean((1, 2), keepdims=True)


def _likeness(ours: Values, theirs: Values) -> Values:
    """The correlation of each of our images, by row, with each of theirs."""
    first, second = (each.reshape(len(each), -1) for each in (ours, theirs))
    lengths = np.outer(np.linalg.norm(first, axis=1), np.linalg.norm(second, axis=1))
    return first @ second.T / lengths.clip(1e-300)


def _are_alike(likeness: Values) -> bool:
    """Whether the pairs, on average, are more alike than chance would make them."""
    if len(likeness) < 3:  # too few to tell
        return len(likeness) < 2 or bool(likeness.trace() > 0)
    pairs, others = likeness.diagonal(), likeness[~np.eye(len(likeness), dtype=bool)]
    return bool(pairs.mean() > 0.5 or pairs.mean() > 3.5 * others.std() / np.sqrt(len(pairs)))


def _strays(likeness: Values) -> NDArray[np.intp]:
    """The images that are clearly another image of the reference than their own."""
    best = likeness.max(1)
    stands_out = (best > 0.9) | (best > 5.5 * 1.48 * np.median(np.abs(likeness), 1))  # 1.48 makes that median an SD
    gap = np.arctanh(best.clip(-0.99, 0.99)) - np.arctanh(likeness.diagonal().clip(-0.99, 0.99))
    return np.flatnonzero(stands_out & (gap > 0.4))
