"""The whole run, as jobs: each computes a few steps of one stage, and leaves a receipt."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from dprime.core.digest import digest
from dprime.errors import DprimeError
from dprime.io.records import Settings
from dprime.io.result_tables import TABLES
from dprime.workflow.conditions import study_settings
from dprime.workflow.config.schema import Config
from dprime.workflow.readings import with_readers
from dprime.workflow.steps import Step
from dprime.workflow.studies import plan_study

# Each of its training steps waits for the card many times, and on a shared card each wait is a turn lost.
WHOLE_GPU = "dprime.observers.mask_rcnn"


@dataclass(eq=False)
class Job:
    stage: str
    steps: list[Step] = field(default_factory=list)
    needs: set["Job"] = field(default_factory=set)  # the other jobs that make its inputs

    @cached_property
    def name(self) -> str:
        return f"{self.steps[0].name.rpartition('-')[0]}-{digest([step.name for step in self.steps])}"

    def awaits(self, other: "Job") -> bool:
        seen: set[Job] = set()
        pending = [self]
        while pending:
            fresh = pending.pop().needs - seen
            seen |= fresh
            pending += fresh
        return other in seen

    @property
    def title(self) -> str:
        more = len(self.steps) - 1
        return self.steps[0].title + f" and {more} more" * (more > 0)


class Plan:
    def __init__(self, config: Config, root: str = "") -> None:
        """`root` is the prefix of a Snakemake module. Snakemake adds it to inputs and outputs, so those lack it."""
        self.config, self.root = config, root
        self.results = f"results/{config.preset}"
        self.work = f"{self.results}/work"
        for study in config.designs:  # a misspelt key is refused even in a study that is not run
            study_settings(config, study)
        self.studies = {study: with_readers(plan_study(config, study), config.preset) for study in config.studies}
        self.figures = {figure.name: step for study in self.studies.values() for figure, step in study.figures.items()}
        self.order: list[Step] = []  # each after its inputs
        self._job_of: dict[str, Job] = {}
        self._pack([*(study.tables for study in self.studies.values()), *self.figures.values()])
        self.jobs = {job.name: job for job in self._job_of.values()}

    def names(self, part: str = "figures") -> list[str]:
        """Of the steps and the jobs behind its `tables`, or behind its `figures`, which is all of them."""
        steps = [step for step in self.order if part == "figures" or step.stage != "figures"]
        return sorted({name for step in steps for name in (step.name, self._job_of[step.name].name)})

    def job(self, name: str) -> Job:
        if name not in self.jobs:  # a cluster's job reads the settings again
            raise DprimeError(f"There is no job {name}. If settings or code changed during the run, run again.")
        return self.jobs[name]

    def folder(self, step: Step) -> str:
        return f"{self.root}{self.work}/{_folder(step)}"

    def receipt(self, of: Job | Step) -> str:
        """The output, for Snakemake, of a job, or of the job that computes a step."""
        job = self._job_of[of.name] if isinstance(of, Step) else of
        return f"{self.work}/jobs/{job.stage}/{job.name}.json"

    def inputs(self, name: str) -> list[str]:
        return sorted(map(self.receipt, self.job(name).needs))

    def steps(self, name: str) -> list[Settings]:
        """All that a job needs to know, as plain data. Paths start in `work`."""
        return [
            {
                "name": step.name,
                "folder": _folder(step),
                "function": f"dprime.workflow.jobs.{step.function}",
                "modules": step.modules,
                "code": step.code,
                "settings": step.settings,
                "inputs": {key: _folder(each) for key, each in step.inputs.items()},
                "upstream": _folder(list(step.upstream())),
                "same_on_any_cores": step.stage in ("backgrounds", "measured"),
                "whole_gpu": any(WHOLE_GPU in each.modules for each in (step, *step.upstream())),
            }
            for step in self.job(name).steps
        ]

    def shown(self, part: str) -> dict[str, str]:
        """The `tables` or `figures` that users see, each with what it is made from."""
        if part == "tables":
            source = digest([study.tables.name for study in self.studies.values()])
            return {f"tables/{table}.csv": source for table in TABLES}
        return {f"figures/{name}.{kind}": step.name for name, step in self.figures.items() for kind in ("png", "pdf")}

    def stamp(self, part: str) -> str:
        """A file that exists only while nothing of other settings is shown in that part."""
        return f"{self.work}/shown/{part}/{digest(self.shown(part))}.json"

    def _pack(self, targets: list[Step]) -> None:
        filling: dict[tuple[str, str], Job] = {}
        size = self.config.jobs.steps_per_job

        def visit(step: Step) -> None:
            if step.name in self._job_of:
                return
            for before in step.upstream():
                visit(before)
            job = filling.get((step.stage, step.batch))
            needs = {self._job_of[before.name] for before in step.upstream()}
            # Two jobs must not each wait for the other.
            if not job or len(job.steps) == size or any(other.awaits(job) for other in needs - job.needs):
                job = filling[step.stage, step.batch] = Job(step.stage)
            job.steps.append(step)
            job.needs |= needs - {job}
            self._job_of[step.name] = job
            self.order.append(step)

        for target in targets:
            visit(target)


def _folder(steps: Step | list[Step]) -> Any:
    return [_folder(step) for step in steps] if isinstance(steps, list) else f"steps/{steps.stage}/{steps.name}"
