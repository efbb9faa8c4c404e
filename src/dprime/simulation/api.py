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
    """Simulate a task's images under an imaging system.

    Nothing is computed until the images are read. They are the very images of a run with these settings, and all
    versions with one seed show the same cases. Counts are of images, both classes together.

    Args:
        task: The background and the signal.
        system: An `ImagingSystem`, `CT`, `MRI` or `PythonSystem`, or one of DeepInverse's physics.
        seed: Every random draw follows from it.
        resolution: `lr` for the degraded images, or `hr` for the reference images.
        training_images: How many there are for observers to learn from.
        validation_images: How many there are to make choices on.
        test_images: How many there are to measure on. Four times as many halve an interval.
        twins: Whether each validation and test case is shown under both classes, with the same background and noise.
            That gives a far surer AUC from as many images. It does not apply to a search.
        device: By default, a GPU if there is one. A GPU draws other images than a CPU.

    Returns:
        The images, to be restored or evaluated.

    Examples:
        >>> import dprime as dp
        >>> task = dp.Task(dp.ClusteredLumpy(size=32), dp.Disc(diameter=5, contrast=0.5))
        >>> lr = dp.simulate(task, dp.ImagingSystem(blur_sd=1.5, sigma_p=0.013, sigma_g=0.35))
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
    """Train a model to turn simulated lr images into hr ones, by their mean squared error.

    Args:
        model: `SRCNN()`, `SRGAN()`, `UNet()`, or any `torch.nn.Module` of images of shape (n, 1, height, width). It is
            trained in place, and keeps the weights that were best on validation images.
        lr: The degraded images, from `simulate`.
        **settings: Those of a restorer's `training`, such as `images`, `steps`, `learning_rate` and `patch` (in
            pixels), and those of `ImageSet.restored`.

    Returns:
        The trained restorer, ready for `lr.restored`.

    Examples:
        >>> import dprime as dp
        >>> task = dp.Task(dp.PowerLaw(size=32), dp.Disc(diameter=5))
        >>> lr = dp.simulate(task, dp.ImagingSystem(blur_sd=1, sigma_p=0, sigma_g=1), test_images=10)
        >>> srcnn = dp.train_restorer(dp.SRCNN(filters=4), lr, images=100, steps=10, patch=12)
        >>> next(lr.restored(srcnn).batches()).images.shape
        torch.Size([10, 32, 32])
    """
    if not isinstance(lr, Simulated):
        raise DprimeError("A restorer is trained on images from `simulate`, which have hr images to aim at.")
    return for_simulation(model, lr.simulator.for_restorers(), settings, train=True)
