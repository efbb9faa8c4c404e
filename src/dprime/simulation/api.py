"""`simulate` and `train_restorer`: what a run does, from Python."""

from dataclasses import replace
from typing import Any, Literal

import torch

from dprime.core.chunks import SPLITS
from dprime.core.devices import default_device
from dprime.core.image_set import ImageSet
from dprime.core.settings import Images, Section, Whole
from dprime.core.system import System
from dprime.core.task import Task
from dprime.errors import DprimeError
from dprime.restorers.from_python import for_simulation
from dprime.restorers.network import RestorerNetwork
from dprime.simulation.images import Simulated, SimulatedImages
from dprime.simulation.search_images import SearchImages
from dprime.simulation.search_simulator import SearchSimulator
from dprime.simulation.settings import Simulation
from dprime.simulation.simulator import Simulator
from dprime.systems.user_system import PythonSystem

TWINS = 500  # pairs, from which linear observers take the mean difference


class _Arguments(Section):
    seed: Whole
    resolution: Literal["hr", "lr"]
    training_images: Images
    validation_images: Images
    test_images: Images


def simulate(
    task: Task,
    system: Any,
    *,
    seed: int = 0,
    resolution: Literal["hr", "lr"] = "lr",
    training_images: int = 4000,
    validation_images: int = 1000,
    test_images: int = 5000,
    twins: bool = True,
    device: torch.device | str | None = None,
) -> ImageSet:
    """A task's images under a system: the degraded ones (`lr`), or the reference (`hr`).

    `system` is a `System`, or one of DeepInverse's physics.

    Counts are of images, both classes together. With `twins`, each validation and test case of a known place is shown
    under both classes, which gives a far surer AUC from as many images. Nothing is computed until the images are read.
    They are the very images of a run with these settings, and all versions with one seed show the same cases. By
    default a GPU is used if there is one, and it draws other images than a CPU.

    >>> import dprime as dp
    >>> task = dp.Task(dp.ClusteredLumpy(size=32), dp.Disc(diameter=5, contrast=0.5))
    >>> lr = simulate(task, dp.ImagingSystem(blur_sd=1.5, sigma_p=0.013, sigma_g=0.35))
    >>> next(lr.batches("test")).images.shape
    torch.Size([500, 32, 32])
    """
    if hasattr(system, "A_dagger"):
        system = PythonSystem(source=system)
    if not isinstance(task, Task) or not isinstance(system, System):
        raise DprimeError(f"simulate takes a Task and a System, not {type(task).__name__} and {type(system).__name__}.")
    task = replace(task, background=task.background.for_system(system.kind))
    sizes = {"training_images": training_images, "validation_images": validation_images, "test_images": test_images}
    checked = _Arguments(seed=seed, resolution=resolution, **sizes)
    counts = {split: getattr(checked, name) for split, name in zip(SPLITS, sizes, strict=True)}
    for split in SPLITS[1:]:  # a user's backgrounds may run out
        if cases := task.background.capacity(split):
            counts[split] = min(counts[split], 2 * cases if twins and not task.anywhere else cases)
    simulation, device = Simulation(task, system, checked.seed), torch.device(device or default_device())
    if task.anywhere:
        searcher = SearchSimulator(simulation, device)
        size = min([128, *searcher.background.sides]) // 2 * 2
        return SearchImages(searcher, resolution, None, searcher.background.counts() or counts, template_size=size)
    simulator = Simulator(simulation, device)
    return SimulatedImages(
        simulator, resolution, None, counts, size=simulator.size, twin_count=TWINS, has_twin_cases=twins
    )


def train_restorer(model: Any, lr: ImageSet, **settings: Any) -> RestorerNetwork:
    """Train a model to turn simulated lr images into hr ones, and give it ready for `lr.restored`.

    `model` is `SRCNN()`, `SRGAN()`, `UNet()`, or any `torch.nn.Module` of (n, 1, height, width). It is trained in
    place on MSE, and keeps the weights that were best on validation images. `settings` are those of a restorer's
    `training`, such as `steps`, `learning_rate` and `patch`, and those of `ImageSet.restored`.
    """
    if not isinstance(lr, Simulated):
        raise DprimeError("A restorer is trained on images from `simulate`, which have hr images to aim at.")
    return for_simulation(model, lr.simulator.for_restorers(), settings, train=True)
