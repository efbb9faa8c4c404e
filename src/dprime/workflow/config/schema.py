"""The top level of the settings."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from dprime.core.chunks import CHUNK
from dprime.core.component import Component
from dprime.core.observer import Observer
from dprime.core.restorer import Restorer
from dprime.core.settings import Count, Name, Positive, Section, Whole, listed
from dprime.core.task import Background
from dprime.objects.kinds import BACKGROUNDS
from dprime.observers.kinds import OBSERVERS, SEARCH_OBSERVERS
from dprime.observers.linear import LinearTraining
from dprime.restorers.kinds import RESTORERS
from dprime.workflow.config.tasks import TASKS

Preset = Literal["smoke", "quick", "full", "gpu", "paper"]
Names = Annotated[list[Name], BeforeValidator(listed), Field(min_length=1)]
Values = Annotated[list[Any], BeforeValidator(listed), Field(min_length=1, max_length=100)]


class Design(Section):
    task: Name
    """A name under `tasks`."""
    images: Names
    """`hr`, `lr`, names under `restorers`, and `lr_wide`: lr at a crop that holds all that the restorers see."""
    observers: Annotated[list[Name], BeforeValidator(listed)] = Field(default_factory=list)
    """Names under `observers`, or for a search task, under `search_observers`. If none, the recommended one."""
    needs_ideal: bool = False  # the ideal observer was among those, and is apart from them since it reads no images
    vary: dict[str, Values] = Field(default_factory=dict)
    """The values of each variable: any dotted key, or one of the [short names](usage.md#a-study-of-your-own)."""
    cross_at: dict[str, Any] = Field(default_factory=dict)
    """A value for some variables. They then leave those values one at a time: a cross, in place of the whole grid."""
    shifts: dict[Name, dict[str, Any]] = Field(default_factory=dict, max_length=100)
    """Changes to the task or the background, each tested alone. Restorers are trained without them."""
    settings: dict[str, Any] = Field(default_factory=dict)
    """Settings for this study alone. They win over the same keys at the top level."""


class Trainings(Section):
    observers: Whole = Field(ge=1, le=20)
    """Of each network observer. From 2 on, its intervals cover the variation between trainings."""
    restorers: Whole = Field(ge=1, le=20)
    """Of each restorer in a paper's study. From 2 on, the claims cover the variation between trainings."""


class Jobs(Section):
    threads: Whole = Field(ge=1, le=256)
    """Threads of a heavy job."""
    memory_mb: Count
    """Memory that a heavy job asks a cluster for."""
    minutes: Count
    """Time that it asks for."""
    per_gpu: Whole = Field(ge=1, le=64)
    """Most jobs that share a GPU at one time. Lower it if they run out of its memory."""
    shard_images: Count = Field(multiple_of=CHUNK)
    """Backgrounds in one store, and one job."""
    stored_training_backgrounds: Whole = Field(ge=0)
    """Training backgrounds kept on disk. Any more are drawn by the jobs that use them."""


class Config(Section):
    preset: Preset
    """How much to compute."""
    seed: Whole = Field(ge=0)
    """Every random stream derives from this."""
    studies: Names
    """The studies to run: names under `designs`."""
    repeats: Whole = Field(ge=1, le=100)
    """Train everything this many times, on fresh training sets, to show the spread that training causes."""
    trainings: Trainings
    stop_early: bool
    """Stop restoring test images with your model once its verdict is plain."""
    margin: Positive = Field(lt=1)
    """A change in d' under this share of it counts as none."""
    data_range: Positive
    """The data range of PSNR and SSIM."""
    observers_trained_on: Literal["own", "hr"]
    """`own`: the version that they read. `hr`: as a reader who is used to normal images."""
    false_alarm_rate: Positive = Field(lt=1)
    """An observer trained on hr has the threshold that gives this rate on hr validation cases."""
    device: Literal["auto", "cpu", "gpu"]
    """What computes. `auto` is a GPU on a cluster, and on a machine that has one which torch can use."""
    mixed_precision: bool
    """Let the inside of networks use bfloat16, on hardware that has it."""
    background: Annotated[Background, BACKGROUNDS]
    tasks: dict[Name, Annotated[Component, TASKS]]
    restorers: dict[Name, Annotated[Restorer, RESTORERS]]
    observers: dict[Name, Annotated[Observer, OBSERVERS]]
    search_observers: dict[Name, Annotated[Observer, SEARCH_OBSERVERS]]
    linear_training: LinearTraining
    designs: dict[Name, Design]
    jobs: Jobs
