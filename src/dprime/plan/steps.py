"""A step: one call of one stage, named by what it computes, so that studies share equal work."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from dprime.formats import Settings


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:10]


@dataclass(eq=False)
class Step:
    stage: str  # the folder of its rule's outputs
    function: str  # module:function, under dprime.stages
    slug: str
    title: str
    settings: Settings
    inputs: dict[str, "Step | list[Step]"]
    batch: str  # steps of one stage and one batch may share a job

    @cached_property
    def name(self) -> str:
        return f"{self.slug}-{digest([self.function, self.settings, [step.name for step in self.upstream()]])}"

    def upstream(self) -> Iterator["Step"]:
        for steps in self.inputs.values():
            yield from steps if isinstance(steps, list) else [steps]
