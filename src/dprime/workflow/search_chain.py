"""The steps behind a condition of a search task: the same stages, with what differs in search."""

from collections import Counter
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, ClassVar

from dprime.core.chunks import SPLITS, Split
from dprime.errors import DprimeError
from dprime.io.columns import Columns
from dprime.io.locations import SIGNALS, Slice, read_locations
from dprime.io.records import Settings
from dprime.workflow.chain import Chain
from dprime.workflow.inputs import stamp
from dprime.workflow.steps import Step

EXPOSURES_PER_SHARD = 12
SIZES: dict[Split, str] = {"train": "training_images", "validation": "validation_images", "test": "test_images"}
MEASURED_WITH = ("template_size", "training_images", "validation_images", "fidelity_images")


def table_of_slices(background: Settings) -> tuple[list[Slice], list[str]]:
    """A user's slices, and notes on their table."""
    return _read_table(Path(background["table"]), tuple(background["columns"].items()))


@cache
def _read_table(path: Path, columns: tuple[tuple[str, str], ...]) -> tuple[list[Slice], list[str]]:
    return read_locations(path, Columns.of(dict(columns)))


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

    @cached_property
    def given(self) -> Settings:
        """The task's settings. A user's slices are all used, whatever sizes the preset has."""
        task = self.condition.settings["tasks"][self.condition.task]
        if "table" not in task["background"]:
            return task
        counts = Counter(each.split for each in table_of_slices(task["background"])[0])
        return task | {key: counts[split] for split, key in SIZES.items()}

    @property
    def name(self) -> str:
        return f"{self.condition.task} {self.given['signal']}"

    @cached_property
    def task(self) -> Settings:
        given, background = self.given, self.given["background"]
        names = list(given["lesions"]) if given["signal"] == "either" else [given["signal"]]
        files: list[Path] = []
        if "file" in background:  # and its data, if it is only a header
            volume = Path(background["file"])
            files = sorted(
                file for file in volume.parent.iterdir() if file.name.partition(".")[0] == volume.name.partition(".")[0]
            )
        if "table" in background:
            files = [Path(background["table"]), *(each.file for each in self._imported(names))]
        return {
            "seed": self.condition.settings["seed"],
            "background": background,
            "files": stamp(files),
            "lesions": [given["lesions"][name] | {"name": name} for name in names],
            **{key: given[key] for key in ("degradation", "margin")},
        }

    @cached_property
    def version(self) -> Settings:
        return {"task": self.task, "resolution": "hr" if self.condition.images == "hr" else "lr", "repeat": self.repeat}

    def backgrounds(self, split: Split, images: int) -> list[Step]:
        """Noise is streamed. Slices are all stored, however few of them a job wants."""
        background, count = self.task["background"], self.given[SIZES[split]]
        if background["kind"] == "power_law":
            return []
        if "table" in background:
            shard = count
        else:
            shard = EXPOSURES_PER_SHARD * background["slices"]
            count += -count % background["slices"]
        shared = {key: self.task[key] for key in ("seed", "background", "files")} | {"split": split}
        return [
            Step(
                "backgrounds",
                self.FUNCTIONS["backgrounds"],
                f"slices_{split}_{number}",
                f"{split} slices from {start + 1}",
                shared | {"first_chunk": number * EXPOSURES_PER_SHARD, "images": min(shard, count - start)},
                {},
                self.on_gpu,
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
        settings = (
            self.version
            | {key: self.given[key] for key in MEASURED_WITH}
            | {"data_range": self.condition.settings["data_range"]}
        )
        if not all(lesion["amplitude"] for lesion in self.task["lesions"]):
            settings |= {
                "contrast_by": self.condition.observers["cho"],
                "pixels_per_degree": self.given["pixels_per_degree"],
            }
        shards = self._shards("train", "validation", "test")
        stage = "restored" if self.restorer else "measured"
        return self._step(
            stage, self.condition.images, settings, backgrounds=shards, hr=self.reference, restorer=self.restorer
        )

    def linear_observers(self, names: list[str]) -> Step:
        observers = {name: self.condition.observers[name] for name in sorted(names)}
        settings = {"observers": observers, "pixels_per_degree": self.given["pixels_per_degree"]}
        return self._step("linear_observers", f"scanners on {self.condition.images}", settings, images=self.images)

    def network_observer(self, start: Step | None) -> Step:
        condition = self.condition
        network = condition.observers[condition.observer] | {"mixed_precision": condition.settings["mixed_precision"]}
        network.pop("most_images", None)
        local = [Path(network["backbone"])] if network.get("backbone", "").endswith(".safetensors") else []
        settings = self.version | {"network": network, "files": stamp(local)}
        inputs: dict[str, Any] = {
            "backgrounds": self._shards("train", "validation"),
            "images": self.images,
            "restorer": self.restorer,
        }
        return self._step("network_observers", f"{condition.observer} on {condition.images}", settings, **inputs)

    def scores(self, columns: dict[str, tuple[str, Step]], column: str) -> tuple[Step, str]:
        """Each observer has a step of its own, since each is tested at its own amplitudes."""
        name, observer = columns[column]
        most = self.condition.observers[name].get("most_images")
        counts = {key: min(self.given[key], most or self.given[key]) for key in ("validation_images", "test_images")}
        inputs: dict[str, Any] = {
            "backgrounds": self._shards("validation", "test"),
            "images": self.images,
            "restorer": self.restorer,
        }
        step = self._step(
            "scores",
            f"{name} on {self.condition.images}",
            self.version | counts | {"observer": name, "column": column},
            observer=observer,
            **inputs,
        )
        return step, column

    def _shards(self, *splits: Split) -> list[Step]:
        return [shard for split in splits for shard in self.backgrounds(split, 0)]

    def _imported(self, names: list[str]) -> list[Slice]:
        table, (slices, _) = self.given["background"]["table"], table_of_slices(self.given["background"])
        for split in SPLITS:
            for name in ("none", *names):
                count = sum(each.split == split and each.lesion[0] == SIGNALS[name] for each in slices)
                if count < 2:
                    raise DprimeError(
                        f"{table}: the {split} split has {count} slices with the signal '{name}', and needs 2 or more."
                    )
        return slices
