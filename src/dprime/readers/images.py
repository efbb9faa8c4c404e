"""One image or volume, in any format that SimpleITK reads, or NumPy's own."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dprime.errors import DprimeError


def read_image(path: Path) -> tuple[NDArray[Any], tuple[float, ...]]:
    """The values, slowest axis first, and each axis's spacing, which a .npy file lacks."""
    import SimpleITK as sitk

    try:
        if path.suffix.lower() == ".npy":
            values, spacing = np.load(path, allow_pickle=False), ()
        else:
            image = sitk.ReadImage(str(path))
            values, spacing = sitk.GetArrayFromImage(image), image.GetSpacing()[::-1]
    except (OSError, ValueError, EOFError, RuntimeError) as error:
        raise DprimeError(f"{path} cannot be read as an image: {str(error).strip().splitlines()[-1]}") from None
    if not np.isfinite(values).all():
        raise DprimeError(
            f"{path} has a NaN or infinite value at index {np.argwhere(~np.isfinite(values))[0].tolist()}."
        )
    return values, spacing
