"""A step: one job of one rule, named by what it computes, so that studies share equal work."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from dprime.core.digest import digest
from dprime.errors import DprimeError
from dprime.io.records import Settings
from dprime.workflow.fingerprint import fingerprint, modules_named

MOST_SHARDS = 2000


@dataclass(eq=False)
class Step:
    stage: str  # the folder of its rule's outputs
    function: str  # module:function, under dprime.workflow.jobs
    slug: str
    title: str
    settings: Settings
    inputs: dict[str, "Step | list[Step]"]
    on_gpu: bool = False

    def __post_init__(self) -> None:
        if (shards := sum(step.stage == "backgrounds" for step in self.upstream())) > MOST_SHARDS:
            raise DprimeError(
                f"'{self.title}' needs {shards:,} shards of backgrounds, and the limit is {MOST_SHARDS:,}. "
                "Ask for fewer images, or raise 'jobs.shard_images'."
            )

    @cached_property
    def modules(self) -> list[str]:
        """Where its code starts."""
        return sorted({f"dprime.workflow.jobs.{self.function.partition(':')[0]}", *modules_named(self.settings)})

    @cached_property
    def code(self) -> str:
        return fingerprint(self.modules)

    @cached_property
    def name(self) -> str:
        """A hash of its settings, code, kind of device and inputs, after a slug that is only for people."""
        slug = re.sub(r"[^a-z0-9_-]+", "_", self.slug.lower())[:100]
        inputs = [step.name for step in self.upstream()]
        return f"{slug}-{digest([self.function, self.settings, self.code, self.on_gpu, inputs])}"

    def upstream(self) -> Iterator["Step"]:
        for steps in self.inputs.values():
            yield from steps if isinstance(steps, list) else [steps]


@dataclass
class Drawing:
    """What one figure is drawn from."""

    settings: Settings
    inputs: list[Step]
