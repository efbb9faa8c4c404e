"""The steps behind one condition, from backgrounds to a trained observer."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

from dprime.core.chunks import CHUNK, Split
from dprime.core.component import Component
from dprime.core.task import Task
from dprime.evaluation.recommended import leading
from dprime.restorers.builtin import Bicubic
from dprime.restorers.user_restorers import ExternalRestorer, Wiring
from dprime.simulation.settings import Simulation
from dprime.training.settings import Network
from dprime.workflow.adjustments import external_restorers
from dprime.workflow.conditions import Condition
from dprime.workflow.exchange import exchange_key, parts
from dprime.workflow.steps import Step


def describe(name: str, variables: dict[str, Any], repeat: int = 0) -> str:
    values = [f"{key} {value}" for key, value in variables.items()]
    if repeat:
        values.append(f"repeat {repeat + 1}")
    return f"{name} ({', '.join(values)})" if values else name


def _as_part[Kind: Component](network: Kind, part: int) -> Kind:
    """Another training of it, from other starting weights and on other images."""
    training: Any = getattr(network, "training", None)
    return network.replace(training=training.replace(part=part)) if part else network


@dataclass
class Chain:
    condition: Condition
    repeat: int
    # Which of several trainings it has, from 0. Those past the first only show how much trainings vary.
    restorer_part: int = 0
    observer_part: int = 0

    FUNCTIONS: ClassVar = {
        "backgrounds": "backgrounds:draw_backgrounds",
        "measured": "images:store_images",
        "restorers": "restorers:train_restorer",
        "restored": "images:store_images",
        "linear_observers": "linear_observers:train_linear_observers",
        "network_observers": "network_observers:train_network_observers",
        "scores": "scores:score_test_cases",
        "ceilings": "ceilings:compute_ceiling",
    }

    @property
    def reference(self) -> Step | None:
        """The step, if any, that fixes something of the task for all versions of its images."""
        return None

    @property
    def name(self) -> str:
        """Not from the variables: two studies that share a step must give it one name."""
        return f"{self.condition.task}{getattr(self.task.signal, 'length', '')}"

    @property
    def on_gpu(self) -> bool:
        return self.condition.config.device == "gpu"

    @cached_property
    def task(self) -> Task:
        return Task(self.condition.background, self.condition.task_settings.signal)

    @cached_property
    def simulation(self) -> Simulation:
        condition = self.condition
        # The command that exports images must draw what the jobs do.
        on_cpu = bool(external_restorers(condition.config, condition.study))
        return Simulation(self.task, condition.task_settings.degradation, condition.config.seed, self.repeat, on_cpu)

    @cached_property
    def version(self) -> dict[str, Any]:
        """The arguments that say which images a step reads."""
        resolution = "hr" if self.condition.images == "hr" else "lr"
        task = self.condition.task_settings
        return {"simulation": self.simulation, "resolution": resolution, "crop": task.crop, "twins": task.twins}

    def backgrounds(self, split: Split, images: int) -> list[Step]:
        jobs, shard = self.condition.config.jobs, self.condition.config.jobs.shard_images
        if self.task.background.is_cheap:
            return []
        if split == "train":
            images = 0 if self.repeat else min(images, jobs.stored_training_backgrounds)
        shared = {"split": split, "images": shard, "on_cpu": self.simulation.backgrounds_on_cpu}
        return [
            self._shard(
                f"{split}_{start // shard}",
                f"{split} backgrounds {start + 1} to {start + shard}",
                start // CHUNK,
                shared,
            )
            for start in range(0, images, shard)
        ]

    @cached_property
    def restorer(self) -> Step | None:
        name, config = self.condition.images, self.condition.config
        if not self.condition.is_restored:
            return None
        restorer = self._with_precision(config.restorers[name].for_system(self.simulation.system))
        if isinstance(restorer, ExternalRestorer):
            restorer = self.exchange
        elif config is not self.condition.unshifted and not isinstance(restorer, Bicubic):
            return self._without("shift", config=self.condition.unshifted).restorer
        if stage := getattr(restorer, "detection", None):
            restorer = restorer.replace(detection=None)
        restorer = _as_part(restorer, self.restorer_part)
        taught = self.simulation if isinstance(restorer, ExternalRestorer) else self.simulation.for_restorers()
        settings = {"simulation": taught, "restorer": restorer}
        shards = self._training_shards(getattr(restorer, "training", None)) if taught is self.simulation else []
        step = self._without("detection_weight", *([] if taught is self.simulation else ["insert"]))._step(
            "restorers", name, settings, backgrounds=shards, hr=self.reference
        )
        if not stage:
            return step
        settings = settings | {
            "simulation": self.simulation,
            "stage": stage,
            "observer": config.observers[stage.observer],
            "crop": self.version["crop"],
        }
        step = self._step("restorers", name, settings, backgrounds=self._training_shards(stage), start=step)
        return replace(step, function="task_aware:train_task_aware")

    @property
    def teacher(self) -> Self:
        """The chain of the images that its observer is trained on."""
        on_hr = self.condition.config.observers_trained_on == "hr"
        return self._without("trained_on", "layers", "detection_weight", images="hr") if on_hr else self

    @cached_property
    def exchange(self) -> ExternalRestorer:
        """An external restorer's settings. Other images go to another folder, so that no old file answers for them."""
        restorer, wanted = self.condition.config.restorers[self.condition.images], parts(self.condition)
        assert isinstance(restorer, ExternalRestorer)
        folder = restorer.folder / f"{self.name}-{exchange_key(self.simulation, restorer.scale, wanted)}"
        return restorer.replace(folder=folder, parts=wanted)

    @cached_property
    def images(self) -> Step:
        if self.repeat and not self.restorer:
            return type(self)(self.condition, 0).images
        condition, task = self.condition, self.condition.task_settings
        counts: dict[Split, int] = {
            "train": 0 if self.repeat else task.stored_training_images,
            "validation": condition.validation_images if self._needs_validation_images else 0,
            "test": task.test_images,
        }
        cases = {split: count if split == "train" else task.cases(count) for split, count in counts.items()}
        shards = [shard for split, count in cases.items() for shard in self.backgrounds(split, count)]
        if not self._may_stop_early:
            return self._images_step({"counts": counts}, shards)
        names = [self.recommended] if self.recommended else condition.design.observers
        rule = {"observers": {name: condition.observers[name] for name in names}, "margin": condition.config.margin}
        return self._images_step(
            {"counts": counts, "stop_when_plain": rule}, shards, lr=self._without(images=condition.baseline).images
        )

    @property
    def recommended(self) -> str | None:
        """The study's observer whose verdict leads, if it has that one."""
        condition = self.condition
        observers = {name: condition.observers[name] for name in condition.design.observers}
        return leading(observers, condition.task_settings.recommended)

    @property
    def _needs_validation_images(self) -> bool:
        """Only observers that are trained on held-out cases of this version read them."""
        condition = self.condition
        if external_restorers(condition.config, condition.study) or condition.background.capacity("validation"):
            return True  # readers practise on them, and they could not be simulated later
        is_varied = any(variable.endswith("trained_on") for variable in condition.design.vary)
        teaches = is_varied or self.teacher.condition.images == condition.images
        return teaches and not condition.is_all_cross_validated

    @property
    def _may_stop_early(self) -> bool:
        """A user's model is dear to run. A curve over several conditions needs all its cases, though."""
        condition, design = self.condition, self.condition.design
        is_users = isinstance(condition.config.restorers.get(condition.images), Wiring)
        is_one_comparison = condition.baseline in design.images and not (design.vary or design.shifts)
        return condition.config.stop_early and is_users and is_one_comparison and condition.is_all_cross_validated

    @property
    def ceiling(self) -> Step:
        """The ideal observer of the measurement behind its images."""
        condition, task = self.condition, self.condition.task_settings
        settings: dict[str, Any] = {"simulation": self.simulation, "observer": condition.ideal}
        if self.task.background.distribution == "lumps":
            settings |= {
                "test_images": task.test_images,
                "twins": task.twins,
                "is_required": condition.design.needs_ideal,
            }
        return self._without("layers", "detection_weight")._step("ceilings", "ideal", settings)

    def linear_observers(self, names: list[str]) -> Step:
        """One step fits them all, in one pass over the images."""
        condition, training = self.condition, self.condition.config.linear_training
        crossed = sorted({*names} & {*condition.cross_validated})
        settings = {"observers": {name: condition.observers[name] for name in sorted(names)}, "crossed": crossed}
        title = f"{', '.join(sorted(names))} on {condition.images}"
        if len(crossed) == len(names):
            return self._step("linear_observers", title, settings, images=self.images)
        images = max(training.images, training.twins)
        return self._observer_step("linear_observers", title, settings | {"training": training}, images)

    def network_observer(self, start: Step | None) -> Step:
        name = self.condition.observer
        observer = self.network
        title, settings = f"{name} on {self.condition.images}", {"name": name, "observer": observer}
        return self._observer_step("network_observers", title, settings, observer.training.last_image, start)

    @property
    def network(self) -> Any:
        """The settings of its observer, which is a network."""
        return _as_part(self._with_precision(self.condition.observers[self.condition.observer]), self.observer_part)

    def scores(self, columns: dict[str, tuple[str, Step]], column: str) -> tuple[Step, str]:
        """The step that scores `column` on these images, and the name of that column in the step's file.

        `columns` has all that read these images: each one's observer, and the step that trains it. That step also
        scores the images that it trains on. One more step scores for the observers that were trained on others.
        """
        others = {each: pair for each, pair in columns.items() if not self._is_trained_here(pair[1])}
        if column not in others:
            name, step = columns[column]
            return step, name
        settings = {"columns": {each: (name, step.name) for each, (name, step) in others.items()}}
        observers = [step for _, step in others.values()]
        return self._step("scores", self.condition.images, settings, images=self.images, observers=observers), column

    def _is_trained_here(self, observer: Step) -> bool:
        return any(step.name == self.images.name for step in observer.upstream())

    def validation_scores(self, observer: Step) -> Step:
        """Score the validation cases, from which the decision threshold is set."""
        settings = {
            "columns": {self.condition.observer: (self.condition.observer, observer.name)},
            "split": "validation",
        }
        return self._step(
            "scores", f"{self.condition.images} validation", settings, images=self.images, observers=[observer]
        )

    def _without(self, *names: str, **changes: Any) -> Self:
        """Another condition's chain, whose steps' titles leave out variables that do not bear on them."""
        for field in ("variables", "image_variables"):
            changes[field] = {key: value for key, value in getattr(self.condition, field).items() if key not in names}
        return replace(self, condition=replace(self.condition, **changes))

    def _with_precision[Kind: Component](self, component: Kind) -> Kind:
        if isinstance(component, Network) and component.mixed_precision is None:
            return component.replace(mixed_precision=self.condition.config.mixed_precision)
        return component

    def _shard(self, slug: str, title: str, first_chunk: int, settings: dict[str, Any]) -> Step:
        settings = settings | {
            "background": self.task.background,
            "seed": self.simulation.seed,
            "first_chunk": first_chunk,
        }
        return Step("backgrounds", self.FUNCTIONS["backgrounds"], slug, title, settings, {}, self.on_gpu)

    def _training_shards(self, training: Any) -> list[Step]:
        """A restorer that is not trained is tried on one chunk, which it draws itself."""
        if not training:
            return []
        images = getattr(training, "last_image", training.images)
        return self.backgrounds("train", images) + self.backgrounds("validation", training.validation_images)

    def _images_step(self, settings: dict[str, Any], shards: list[Step], lr: Step | None = None) -> Step:
        condition, stage = self.condition, "restored" if self.restorer else "measured"
        fidelity = {
            "fidelity_images": condition.task_settings.fidelity_images,
            "data_range": condition.config.data_range,
        }
        settings = self.version | settings | fidelity
        return self._step(
            stage, condition.images, settings, backgrounds=shards, hr=self.reference, restorer=self.restorer, lr=lr
        )

    def _observer_step(
        self, stage: str, name: str, settings: dict[str, Any], images: int, start: Step | None = None
    ) -> Step:
        shards = self.backgrounds("train", images)
        return self._step(
            stage,
            name,
            self.version | settings,
            backgrounds=shards,
            images=self.images,
            restorer=self.restorer,
            start=start,
        )

    def _step(self, stage: str, name: str, settings: dict[str, Any], **inputs: Step | list[Step] | None) -> Step:
        condition = self.condition
        variables = condition.variables if stage == "network_observers" else condition.image_variables
        part = self.restorer_part + (self.observer_part if stage in ("network_observers", "scores") else 0)
        title = describe(name, variables | ({"training": part + 1} if part else {}), self.repeat)
        slug = re.sub(r"\W+", "_", f"{self.name} {name}")[:100]
        given = {key: value for key, value in inputs.items() if value is not None}
        return Step(stage, self.FUNCTIONS[stage], slug, f"{condition.task}: {title}", settings, given, self.on_gpu)
