"""The steps behind one condition, from backgrounds to a trained observer."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Self

from dprime.core.chunks import CHUNK, Split
from dprime.io.exchange import restored_file
from dprime.io.image_files import stack_files
from dprime.io.records import Settings
from dprime.workflow.conditions import MEASURED, Condition
from dprime.workflow.exchange import exchange_key, parts
from dprime.workflow.inputs import stamp, with_files
from dprime.workflow.steps import Step

SIZES = ("validation_images", "test_images", "fidelity_images", "stored_training_images")


def describe(name: str, variables: dict[str, Any], repeat: int = 0) -> str:
    values = [f"{key} {value}" for key, value in variables.items()] + [f"repeat {repeat + 1}"] * (repeat > 0)
    return f"{name} ({', '.join(values)})" if values else name


@dataclass
class Chain:
    condition: Condition
    repeat: int

    FUNCTIONS: ClassVar = {
        "backgrounds": "backgrounds:draw_backgrounds",
        "measured": "images:store_images",
        "restorers": "restorers:train_restorer",
        "restored": "images:store_images",
        "linear_observers": "linear_observers:train_linear_observers",
        "network_observers": "network_observers:train_network_observers",
        "scores": "scores:score_test_cases",
    }

    @property
    def reference(self) -> Step | None:
        """The step, if any, that fixes something of the task for all versions of its images."""
        return None

    @property
    def name(self) -> str:
        """Not from the variables: two studies that share a step must give it one name."""
        return f"{self.condition.task}{self.task['signal'].get('length', '')}"

    @property
    def on_gpu(self) -> bool:
        return self.condition.settings["device"] == "gpu"

    @cached_property
    def task(self) -> Settings:
        settings = self.condition.settings
        task = settings["tasks"][self.condition.task]
        background = with_files(settings["background"], "background")
        if background["kind"] == "images":
            background = background | {"files": stamp(stack_files(background["images"]["path"]))}
        return {
            "seed": settings["seed"],
            "background": background,
            "signal": with_files(task["signal"], "signal"),
            "degradation": task["degradation"],
        }

    @cached_property
    def version(self) -> Settings:
        task = self.condition.settings["tasks"][self.condition.task]
        resolution = "hr" if self.condition.images == "hr" else "lr"
        return {"task": self.task, "resolution": resolution, "crop": task["crop"], "repeat": self.repeat}

    def backgrounds(self, split: Split, images: int) -> list[Step]:
        jobs = self.condition.settings["jobs"]
        shard = jobs["shard_images"]
        if split == "train":
            images = 0 if self.repeat else min(images, jobs["stored_training_backgrounds"])
        return [
            Step(
                "backgrounds",
                self.FUNCTIONS["backgrounds"],
                f"{split}_{start // shard}",
                f"{split} backgrounds {start + 1} to {start + shard}",
                {key: self.task[key] for key in ("seed", "background")}
                | {"split": split, "first_chunk": start // CHUNK, "images": shard},
                {},
                self.on_gpu,
            )
            for start in range(0, images, shard)
        ]

    @cached_property
    def restorer(self) -> Step | None:
        name, settings = self.condition.images, self.condition.settings
        if name in MEASURED:
            return None
        network = with_files(settings["restorers"][name], "restorer")
        if settings != self.condition.unshifted and network["kind"] not in ("bicubic", "external"):
            return self._without("shift", settings=self.condition.unshifted).restorer
        network = {key: value for key, value in network.items() if key != "detection"}
        training = network.get("training") or {"images": CHUNK, "validation_images": 0}
        if network["kind"] in ("srcnn", "srgan"):
            network = network | {"mixed_precision": settings["mixed_precision"]}
        elif network["kind"] == "bicubic":
            network = network | {"scale": self.task["degradation"]["downsampling"]}
        elif network["kind"] == "external":
            files = [restored_file(Path(self.exchange["folder"]), part[0]) for part in self.exchange["parts"]]
            network = self.exchange | {"files": stamp(each for file in files for each in stack_files(file))}
        shards = self.backgrounds("train", training["images"]) + self.backgrounds(
            "validation", training["validation_images"]
        )
        common = {"task": self.task, "repeat": self.repeat}
        step = self._without("detection_weight")._step(
            "restorers", name, common | {"network": network}, backgrounds=shards, hr=self.reference
        )
        if not (stage := settings["restorers"][name].get("detection")):
            return step
        more = {"detection": stage, "observer": settings["observers"][stage["observer"]], "crop": self.version["crop"]}
        shards = self.backgrounds("train", stage["images"]) + self.backgrounds("validation", stage["validation_images"])
        step = self._step("restorers", name, common | more, backgrounds=shards, start=step)
        return replace(step, function="task_aware:train_task_aware")

    @property
    def teacher(self) -> Self:
        """The chain of the images that its observer is trained on."""
        on_hr = self.condition.settings["observers_trained_on"] == "hr"
        return self._without("trained_on", "layers", "detection_weight", images="hr") if on_hr else self

    @cached_property
    def exchange(self) -> Settings:
        """An external restorer's settings. Other images go to another folder, so that no old file answers for them."""
        restorer, wanted = self.condition.settings["restorers"][self.condition.images], parts(self.condition)
        folder = Path(restorer["folder"], f"{self.name}-{exchange_key(self.task, restorer['scale'], wanted)}")
        return restorer | {"folder": str(folder), "parts": wanted}

    @cached_property
    def images(self) -> Step:
        if self.repeat and not self.restorer:
            return type(self)(self.condition, 0).images
        settings = self.condition.settings
        sizes = {key: settings["tasks"][self.condition.task][key] for key in SIZES}
        if self.repeat:
            sizes["stored_training_images"] = 0
        shards = [
            *self.backgrounds("train", sizes["stored_training_images"]),
            *self.backgrounds("validation", sizes["validation_images"]),
            *self.backgrounds("test", sizes["test_images"]),
        ]
        stored = self.version | sizes | {"data_range": settings["data_range"]}
        stage = "restored" if self.restorer else "measured"
        return self._step(stage, self.condition.images, stored, backgrounds=shards, restorer=self.restorer)

    def linear_observers(self, names: list[str]) -> Step:
        """One step fits them all, because they share their moments."""
        settings = self.condition.settings
        training = settings["linear_training"]
        observers = {name: with_files(settings["observers"][name], "observer") for name in sorted(names)}
        return self._observer_step(
            "linear_observers",
            f"{', '.join(observers)} on {self.condition.images}",
            {"observers": observers, "training": training},
            max(training["images"], training["twins"]),
        )

    def network_observer(self, start: Step | None) -> Step:
        condition = self.condition
        network = condition.observers[condition.observer] | {"mixed_precision": condition.settings["mixed_precision"]}
        name = f"{condition.observer} on {condition.images}"
        settings = {"network": network, "observer": condition.observer}
        return self._observer_step("network_observers", name, settings, network["training"]["images"], start)

    def scores(self, columns: dict[str, tuple[str, Step]], column: str) -> tuple[Step, str]:
        """The step that scores `column` on these images, and the name of that column in the step's file.

        `columns` has all that read these images: each one's observer, and the step that trains it. That step also
        scores the images that it trains on. One more step scores for the observers that were trained on others.
        """
        others = {each: pair for each, pair in columns.items() if not self._is_trained_here(pair[1])}
        if column not in others:
            name, step = columns[column]
            return step, name
        settings = {"columns": [[each, name] for each, (name, _) in others.items()]}
        observers = [step for _, step in others.values()]
        return self._step("scores", self.condition.images, settings, images=self.images, observers=observers), column

    def _is_trained_here(self, observer: Step) -> bool:
        return any(step.name == self.images.name for step in observer.upstream())

    def validation_scores(self, observer: Step) -> Step:
        """Score the validation cases, from which the decision threshold is set."""
        settings = {"columns": [[self.condition.observer] * 2], "split": "validation"}
        return self._step(
            "scores", f"{self.condition.images} validation", settings, images=self.images, observers=[observer]
        )

    def _without(self, *names: str, **changes: Any) -> Self:
        """Another condition's chain, whose steps' titles leave out variables that do not bear on them."""
        for field in ("variables", "image_variables"):
            changes[field] = {key: value for key, value in getattr(self.condition, field).items() if key not in names}
        return type(self)(replace(self.condition, **changes), self.repeat)

    def _observer_step(self, stage: str, name: str, settings: Settings, images: int, start: Step | None = None) -> Step:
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

    def _step(self, stage: str, name: str, settings: Settings, **inputs: Step | list[Step] | None) -> Step:
        condition = self.condition
        variables = condition.variables if stage == "network_observers" else condition.image_variables
        title = describe(name, variables, self.repeat)
        slug = re.sub(r"\W+", "_", f"{self.name} {name}")[:100]
        given = {key: value for key, value in inputs.items() if value is not None}
        return Step(stage, self.FUNCTIONS[stage], slug, f"{condition.task}: {title}", settings, given, self.on_gpu)
