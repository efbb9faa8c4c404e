"""A step: one job of one rule, named by what it computes, so that studies share equal work."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from dprime.core.component import components_in
from dprime.core.digest import digest
from dprime.errors import DprimeError
from dprime.io.records import Settings
from dprime.workflow.fingerprint import fingerprint

MOST_SHARDS = 2000


@dataclass(eq=False)
class Step:
    stage: str  # the folder of its rule's outputs
    function: str  # module:function, under dprime.workflow.jobs
    slug: str
    title: str
    settings: dict[str, Any]  # the keyword arguments of its function: components and plain values
    inputs: dict[str, "Step | list[Step]"]
    on_gpu: bool = False
    more_modules: Sequence[str] = ()  # whose code it runs, though its function does not import them

    def __post_init__(self) -> None:
        if (shards := sum(step.stage == "backgrounds" for step in self.upstream())) > MOST_SHARDS:
            raise DprimeError(
                f"'{self.title}' needs {shards:,} shards of backgrounds, and the limit is {MOST_SHARDS:,}. "
                "Ask for fewer images, or raise 'jobs.shard_images'."
            )

    @cached_property
    def modules(self) -> list[str]:
        """Where its code starts."""
        named = {type(each).__module__ for each in components_in(self.settings)}
        return sorted({f"dprime.workflow.jobs.{self.function.partition(':')[0]}", *named, *self.more_modules})

    @cached_property
    def code(self) -> str:
        return fingerprint(self.modules)

    @cached_property
    def name(self) -> str:
        """A hash of its settings, users' files, code, kind of device and inputs, after a slug for people to read."""
        slug = re.sub(r"[^a-z0-9_-]+", "_", self.slug.lower())[:100]
        inputs = [step.name for step in self.upstream()]
        files = [each.file_key for each in components_in(self.settings)]
        return f"{slug}-{digest([self.function, self.settings, files, self.code, self.on_gpu, inputs])}"

    def upstream(self) -> Iterator["Step"]:
        for steps in self.inputs.values():
            yield from steps if isinstance(steps, list) else [steps]


@dataclass
class Drawing:
    """What one figure is drawn from."""

    settings: Settings
    inputs: list[Step]
