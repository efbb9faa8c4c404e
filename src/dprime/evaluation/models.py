"""Run a restorer on a user's images."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import numpy as np

from dprime.core.restorer import Restorer
from dprime.errors import DprimeError
from dprime.evaluation.labels import Label
from dprime.evaluation.observer_names import name_and_settings
from dprime.evaluation.versions import ImageVersion
from dprime.io.image_files import stack_of
from dprime.io.stack import Images

FILE_KINDS = {".onnx": "onnx", ".pt2": "torch_export"}
SAMPLE = 32  # images, on which a model is checked and its grey window is set


def named_model(given: Any) -> tuple[str, Any]:
    """Text is `file.py:name`, a model's file or `gaussian`, and then any settings: `net.py:Net {weights: net.pt}`."""
    from dprime.restorers.kinds import RESTORERS

    if not isinstance(given, str | Path):
        return "restored", given
    name, settings = name_and_settings(str(given), "model", "net.py:Net {weights: net.pt}")
    if name == "gaussian":
        return name, RESTORERS.classes[name](**settings)
    if kind := FILE_KINDS.get(Path(name).suffix):
        return Path(name).stem, RESTORERS.classes[kind](**dict[str, Any](file=name, scale=1) | settings)
    if ":" not in name:
        raise DprimeError(f"The model {name} is not file.py:name, a file ending in .onnx or .pt2, or gaussian.")
    return name.rpartition(":")[2], RESTORERS.classes["python"](**dict[str, Any](source=name, scale=1) | settings)


def restoring(model: Any, sample: ImageVersion, name: str, **wiring: Any) -> Callable[[ImageVersion], ImageVersion]:
    """The function that restores any version like `sample`, into a temporary file, and calls the result `name`."""
    import torch

    from dprime.core.devices import default_device
    from dprime.restorers.from_python import for_stored

    device = default_device() if isinstance(model, Restorer) else "cpu"  # a module stays where its owner has put it
    stack = sample.stacks[0]
    spread = stack.take(np.unique(np.linspace(0, len(stack) - 1, SAMPLE).astype(np.intp)))
    restore, notes = for_stored(model, torch.from_numpy(sample.grey(spread.read(0, SAMPLE))).to(device), wiring)

    def restored(version: ImageVersion) -> ImageVersion:
        stacks = []
        for label, stack in enumerate(version.stacks):
            images = on_disk(restore(torch.from_numpy(part).to(device)).cpu().numpy() for part in version.parts(label))
            new = stack_of(images, f"{stack.name}, restored")
            zoom = new.shape[0] / stack.shape[0]
            spacing = version.spacing and (version.spacing[0] / zoom, version.spacing[1] / zoom)
            new = replace(new, spacing=spacing, volumes=stack.volumes, patients=stack.patients)
            stacks.append(new if label else replace(new, notes=tuple(notes)))
        result = version.with_stacks(stacks)
        result.label, result.source = Label(name, version.label.dose), version
        result.name, result.spacing, result.slope, result.offset = str(result.label), spacing, 1.0, 0.0
        result.notes = [f"{name}: {note}" for note in notes]
        return result

    return restored


def on_disk(parts: Iterable[Images]) -> Images:
    """The parts, joined in a temporary file that is read as an array. So memory does not grow with their number."""
    with TemporaryFile() as file:
        for part in parts:
            file.write(np.ascontiguousarray(part, np.float32).data)
        file.flush()
        return np.memmap(file, np.float32, "r").reshape(-1, *part.shape[1:])
