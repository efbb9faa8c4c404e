"""A user's compressed breast, as a volume of tissue labels."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import torch

from dprime.errors import DprimeError
from dprime.io.image_files import read_whole
from dprime.systems.volume import FAT, GLAND, SKIN, Volume

ATTENUATION = {"air": 0.0, "fat": FAT, "gland": GLAND, "skin": SKIN, "ligament": 0.4 * FAT + 0.6 * GLAND}


def read_label_volume(file: str, tissues: Mapping[str, str]) -> Volume:
    """x must run from the chest wall to the nipple, and z between the plates. Air round the breast is cut off."""
    labels, spacing = read_whole(Path(file))
    if labels.ndim != 3 or len(spacing) != 3:
        raise DprimeError(
            f"{file} must be a volume with its voxel size, such as MetaImage or NIfTI, not of shape {labels.shape}."
        )
    attenuation, inside = np.full(labels.shape, np.nan, np.float32), np.zeros(labels.shape, bool)
    for label, tissue in tissues.items():
        here = labels == int(label)
        attenuation[here] = ATTENUATION[tissue]
        inside[here] = tissue not in ("air", "skin")
    if (unknown := np.isnan(attenuation)).any():
        raise DprimeError(
            f"{file} has labels that 'tissues' does not name: {np.unique(labels[unknown])[:10].tolist()}."
        )
    if not inside.any():
        raise DprimeError(f"{file} has no voxel of fat, gland or ligament.")
    filled = (np.flatnonzero(attenuation.any(tuple({0, 1, 2} - {axis}))) for axis in range(3))
    box = tuple(slice(indices[0], indices[-1] + 1) for indices in filled)
    dz, dy, dx = spacing
    return Volume(torch.from_numpy(attenuation[box].copy()), torch.from_numpy(inside[box].copy()), (dz, dy, dx))
