"""The steps behind one condition, from backgrounds to a trained observer."""

import hashlib
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from dprime.chunks import CHUNK, Split
from dprime.formats import Settings
from dprime.plan.conditions import MEASURED, Condition
from dprime.plan.steps import Step, digest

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
    def batch(self) -> str:
        return f"{self.condition.study}/{digest(self.task)}/{self.repeat}"

    @cached_property
    def task(self) -> Settings:
        settings = self.condition.settings
        task = settings["tasks"][self.condition.task]
        file = task["signal"].get("file")
        return {
            "seed": settings["seed"],
            "background": settings["background"],
            "signal": task["signal"],
            "degradation": task["degradation"],
            "file_sha256": file and hashlib.sha256(Path(file).read_bytes()).hexdigest(),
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
                f"{split}_{start // shard}",
            )
            for start in range(0, images, shard)
        ]

    @cached_property
    def restorer(self) -> Step | None:
        name, settings = self.condition.images, self.condition.settings
        if name in MEASURED:
            return None
        network = settings["restorers"][name] | {"mixed_precision": settings["mixed_precision"]}
        training = network["training"]
        shards = self.backgrounds("train", training["images"]) + self.backgrounds(
            "validation", training["validation_images"]
        )
        return self._step(
            "restorers",
            name,
            {"task": self.task, "repeat": self.repeat, "network": network},
            backgrounds=shards,
            hr=self.reference,
        )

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
        observers = {name: settings["observers"][name] for name in sorted(names)}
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
        return self._observer_step(
            "network_observers", name, {"network": network}, network["training"]["images"], start
        )

    def scores(self, columns: dict[str, tuple[str, Step]], column: str) -> Step:
        """The step that scores `column`. `columns` has all on these images: each one's observer, and its step."""
        settings = {"columns": [[each, name] for each, (name, _) in columns.items()]}
        observers = [step for _, step in columns.values()]
        return self._step("scores", self.condition.images, settings, images=self.images, observers=observers)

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
        return Step(stage, self.FUNCTIONS[stage], slug, f"{condition.task}: {title}", settings, given, self.batch)
