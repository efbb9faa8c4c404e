"""The entries under `tasks`: a task, the system that images it, and how many cases a run takes."""

from typing import Annotated, Literal

from pydantic import Field

from dprime.core.component import Component, Kinds
from dprime.core.settings import Images, Positive, Section, Whole
from dprime.core.system import System
from dprime.core.task import Background, Signal
from dprime.evaluation.settings import ImagesTask
from dprime.objects.kinds import BACKGROUNDS, SIGNALS
from dprime.objects.lesions import Lesion
from dprime.systems.kinds import SYSTEMS


class SimulatedTask(Component):
    background: Annotated[Background, BACKGROUNDS] | None = None
    """A background for this task alone. If null, the top-level one."""
    degradation: Annotated[System, SYSTEMS]
    validation_images: Images
    """Images on which every choice is made, both classes together."""
    test_images: Images
    """Images on which results are reported, both classes together."""
    fidelity_images: Images
    """The first so many test cases are restored whole, for MSE, PSNR and SSIM."""

    @property
    def recommended(self) -> str:
        """The observer whose verdict leads."""
        return "cho"

    def cases(self, images: int) -> int:
        """How many validation or test cases so many images are."""
        return images


class DetectionTask(SimulatedTask):
    kind: Literal["detection"] = "detection"
    signal: Annotated[Signal, SIGNALS]
    crop: Whole = Field(ge=8)
    """Observers see this many pixels a side, about the centre."""
    twins: bool
    """Each validation and test case is two images: one background and noise, under both classes."""
    stored_training_images: Whole = Field(ge=0)
    """Training images kept in each version's store, for observers that reread them. Others are simulated."""

    @property
    def recommended(self) -> str:
        return self.signal.recommended

    def cases(self, images: int) -> int:
        return images // 2 if self.twins else images


class LesionKinds(Section):
    calcification: Lesion
    mass: Lesion


class SearchTask(SimulatedTask):
    kind: Literal["search"] = "search"
    signal: Literal["calcification", "mass", "either"]
    """What half of the cases hold, where a study does not vary it. `either` is the paper's mixed task."""
    lesions: LesionKinds
    margin: Whole = Field(ge=0)
    """No lesion lies, and nobody searches, within this many pixels of the image's or the breast's edge."""
    pixels_per_degree: Positive
    """Of the display, for the eye filter and the channels."""
    template_size: Whole = Field(ge=16, le=1024, multiple_of=2)
    """Where a version's spectrum is not known, it and the templates are estimated on patches of this size."""
    training_images: Images
    """Images for that estimate. Of slices, also the number stored for networks to train on."""


TASKS = Kinds[Component](DetectionTask, SearchTask, ImagesTask)
