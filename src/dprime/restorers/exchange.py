"""A restorer that runs elsewhere: lr images go out as files, and restored ones come back."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from dprime.core.chunks import Split
from dprime.errors import DprimeError
from dprime.io.exchange import part_name, restored_file, twin_name
from dprime.io.image_files import open_stack
from dprime.restorers.faults import check_output
from dprime.restorers.network import RestorerNetwork
from dprime.restorers.user_restorers import ExternalRestorer


class RestoredElsewhere(RestorerNetwork):
    """It stands for the files in `folder`/restored, each of which answers the file of its name in `folder`/lr."""

    def __init__(self, settings: ExternalRestorer) -> None:
        super().__init__()
        self.folder, self.format = settings.folder, settings.format
        self.scale, self.allow = settings.scale, settings.allow
        self.has_twins = any(split == "train" and label is not None for _, split, *_, label in settings.parts)

    def write(self, name: str, given: Tensor) -> None:
        file, images = self._exported(name), given[:, :: self.scale, :: self.scale].numpy()
        if self.format == "mat":
            from scipy.io import savemat

            savemat(file, {"images": np.moveaxis(images, 0, -1)})
        elif self.format == "tif":
            from tifffile import imwrite

            imwrite(file, images, photometric="minisblack")
        else:
            np.save(file, images)

    def stored(self, split: Split, chunk: int, *, twins: bool) -> Tensor:
        names = [part_name(split, chunk)]
        if twins and split == "train":
            names = [twin_name(chunk, label) for label in (0, 1)]
        elif twins:
            names.append(part_name(split, chunk, twins=True))
        found = [_read(restored_file(self.folder, name)) for name in names]
        return torch.stack(found) if twins else found[0]

    def forward(self, images: Tensor) -> Tensor:
        return images

    def check(self, exported: Iterable[tuple[str, Tensor]]) -> list[str]:
        """Every file, for count, shape and order, against the name and images of each part. Gives notes."""
        notes: list[str] = []
        for number, (name, given) in enumerate(exported):
            if number == 0:
                self._check_export(name, given)
            restored = _read(restored_file(self.folder, name))
            try:
                if len(restored) != len(given):
                    raise DprimeError(f"It has {len(restored)} images, and its lr file has {len(given)}.")
                if restored.shape != given.shape:
                    raise DprimeError(
                        f"Its images are {tuple(restored.shape[1:])} pixels, and must be {tuple(given.shape[1:])}: "
                        f"{self.scale} times the lr file's."
                    )
                _check_order(restored, given)
                if number == 0:
                    notes = check_output(restored[:32], given[:32], self.allow)
            except DprimeError as error:
                raise DprimeError(f"{restored_file(self.folder, name)}: {error}") from None
        return notes

    def _exported(self, name: str) -> Path:
        return self.folder / "lr" / f"{name}.{self.format}"

    def _check_export(self, name: str, given: Tensor) -> None:
        """Another release may simulate the same settings otherwise, and by too little for the order to show it."""
        if not torch.allclose(_read(self._exported(name)), given[:, :: self.scale, :: self.scale], 1e-5, 1e-4):
            raise DprimeError(f"{self._exported(name)} is not what this run simulates. Export and restore again.")


def _read(file: Path) -> Tensor:
    stack = open_stack(file, case_axis=-1 if file.suffix.lower() == ".mat" else 0, orient=False)
    return torch.from_numpy(stack.read(0, len(stack)))


def _check_order(restored: Tensor, given: Tensor) -> None:
    """Each image must be most like its lr image, in thumbnails that a restorer hardly changes."""

    def thumbnails(images: Tensor) -> Tensor:
        small = F.adaptive_avg_pool2d(images, min(16, images.shape[-1] // 2)).flatten(1).double()
        return F.normalize(small - small.mean(0) * (len(small) > 20) - small.mean(1, keepdim=True), dim=1)

    likeness = thumbnails(restored) @ thumbnails(given).T
    best, closest = likeness.max(1)
    for index in (likeness.diagonal() < torch.clamp(best - 1e-3, min=0.5)).nonzero()[:1, 0].tolist():
        other = f"lr image {int(closest[index]) + 1}" if best[index] > 0.8 else "no image of its lr file"
        raise DprimeError(
            f"Image {index + 1} (from 1) matches {other}. Keep the files' names, and the order and orientation of "
            "their images."
        )
