"""The steps behind a condition of a search task: the same stages, with what differs in search."""

from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar

from dprime.core.chunks import SPLITS, Split
from dprime.core.task import Task
from dprime.objects.field_background import as_fields
from dprime.objects.lesions import Lesions, lesions_of
from dprime.workflow.chain import Chain
from dprime.workflow.config.tasks import SearchTask
from dprime.workflow.steps import Step

EXPOSURES_PER_SHARD = 12


class SearchChain(Chain):
    FUNCTIONS: ClassVar = {
        "backgrounds": "search_images:draw_fields",
        "measured": "search_images:measure_version",
        "restorers": "search_restorers:train_search_restorer",
        "restored": "search_images:measure_version",
        "linear_observers": "search_observers:fit_scanners",
        "network_observers": "search_observers:train_network",
        "scores": "search_scores:score_search",
    }

    @property
    def given(self) -> SearchTask:
        return self.condition.task_settings

    @cached_property
    def counts(self) -> dict[Split, int]:
        """A user's slices are all used, whatever sizes the preset has."""
        sizes = self.given.training_images, self.given.validation_images, self.given.test_images
        return dict(as_fields(self.task.background).counts() or zip(SPLITS, sizes, strict=True))

    @property
    def name(self) -> str:
        return f"{self.condition.task} {self.given.signal}"

    @cached_property
    def task(self) -> Task:
        lesions = {name: each for name, each in self.given.lesions if self.given.signal in (name, "either")}
        return Task(self.condition.background, Lesions(lesions=lesions), anywhere=True, margin=self.given.margin)

    @cached_property
    def version(self) -> dict[str, Any]:
        return {"simulation": self.simulation, "resolution": "hr" if self.condition.images == "hr" else "lr"}

    def backgrounds(self, split: Split, images: int) -> list[Step]:
        """Noise is streamed. Slices are all stored, however few of them a job wants."""
        background, count = as_fields(self.task.background), self.counts[split]
        if not background.is_stored:
            return []
        if background.counts():
            shard = count
        else:
            shard, count = EXPOSURES_PER_SHARD * background.chunk, count + -count % background.chunk
        return [
            self._shard(
                f"slices_{split}_{number}",
                f"{split} slices from {start + 1}",
                number * EXPOSURES_PER_SHARD,
                {"split": split, "images": min(shard, count - start)},
            )
            for number, start in enumerate(range(0, count, shard))
        ]

    @property
    def reference(self) -> Step | None:
        if self.condition.images == "hr" and not self.repeat:
            return None
        return SearchChain(replace(self.condition, images="hr"), 0).images

    @cached_property
    def images(self) -> Step:
        counts = {split: self.counts[split] for split in SPLITS[:2]}
        settings: dict[str, Any] = {"counts": counts, "template_size": self.given.template_size}
        if not all(lesion.amplitude for lesion in lesions_of(self.task.signal).values()):
            settings |= {
                "contrast_by": self.condition.observers["cho"],
                "pixels_per_degree": self.given.pixels_per_degree,
            }
        return self._images_step(settings, self._shards(*SPLITS))

    def linear_observers(self, names: list[str]) -> Step:
        observers = {name: self.condition.observers[name] for name in sorted(names)}
        settings = {"observers": observers, "pixels_per_degree": self.given.pixels_per_degree}
        return self._step("linear_observers", f"scanners on {self.condition.images}", settings, images=self.images)

    def network_observer(self, start: Step | None) -> Step:
        observer = self.network.replace(most_images=None)  # which bears only on its scoring
        return self._reading(
            "network_observers", self.condition.observer, {"observer": observer}, ("train", "validation")
        )

    def scores(self, columns: dict[str, tuple[str, Step]], column: str) -> tuple[Step, str]:
        """Each observer has a step to itself, since each is tested at amplitudes that suit it."""
        name, observer = columns[column]
        most = getattr(self.condition.observers[name], "most_images", None)
        counts = {split: min(self.counts[split], most or self.counts[split]) for split in SPLITS[1:]}
        settings = {"counts": counts, "name": name, "column": column}
        return self._reading("scores", name, settings, SPLITS[1:], observer=observer), column

    def _reading(
        self, stage: str, name: str, settings: dict[str, Any], splits: tuple[Split, ...], **inputs: Any
    ) -> Step:
        """A step in which an observer reads the images of some splits."""
        inputs |= {"backgrounds": self._shards(*splits), "images": self.images, "restorer": self.restorer}
        return self._step(stage, f"{name} on {self.condition.images}", self.version | settings, **inputs)

    def _shards(self, *splits: Split) -> list[Step]:
        return [shard for split in splits for shard in self.backgrounds(split, 0)]
