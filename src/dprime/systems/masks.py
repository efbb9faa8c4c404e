"""Which samples of k-space an MRI takes. Zero frequency is in row and column n // 2."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from dprime.errors import DprimeError

PATTERNS = ("equispaced", "random")


def lines(rows: int, acceleration: float, centre: float, seed: int | None) -> NDArray[np.bool_]:
    """The central rows, and others: evenly spread or, with a `seed`, at random."""
    taken, central = max(1, round(rows / acceleration)), max(1, round(rows * centre))
    if central > taken:
        raise DprimeError(
            f"An acceleration of {acceleration:g} samples {taken} of {rows} rows, but the centre alone has {central}. "
            "Lower the MRI's 'centre'."
        )
    outer, wanted = rows - central, taken - central
    if seed is None:
        chosen = np.rint(np.arange(1, wanted + 1) * (outer + 1) / (wanted + 1)).astype(int) - 1
    else:
        chosen = np.random.default_rng(seed).permutation(outer)[:wanted]
    # k-space wraps round, so the outer rows are one run that starts after the central ones.
    mask = np.zeros(rows, bool)
    mask[:central] = mask[central + chosen] = True
    return np.roll(mask, rows // 2 - central // 2)


def read_mask(file: str) -> NDArray[np.bool_]:
    try:
        values = np.load(file)
    except (OSError, ValueError, EOFError):
        raise DprimeError(f"The mask {file} is not {', '.join(PATTERNS)} or a .npy file that can be read.") from None
    return checked_mask(np.asarray(values), file)


def checked_mask(values: NDArray[Any], name: str) -> NDArray[np.bool_]:
    while values.ndim > 2 and len(values) == 1:
        values = values[0]
    if values.ndim not in (1, 2) or not np.isin(values, (0, 1)).all() or not values.any():
        raise DprimeError(f"{name} must hold 0s and 1s, one for each row of k-space or for each sample, and not all 0.")
    mask = values.astype(bool)
    if mask.flat[0] and not mask[tuple(side // 2 for side in mask.shape)]:
        raise DprimeError(f"{name} samples the corner of k-space and not its centre. Centre it, with fftshift.")
    return mask
