"""The whole run, as jobs: each computes a few steps of one stage into one folder."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from dprime.config.schema import Config
from dprime.formats import Settings
from dprime.plan.conditions import study_settings
from dprime.plan.fingerprint import fingerprint, modules_named
from dprime.plan.steps import Step, digest
from dprime.plan.studies import plan_study


@dataclass
class Job:
    stage: str
    name: str
    steps: list[Step]

    @property
    def title(self) -> str:
        more = len(self.steps) - 1
        return self.steps[0].title + f" and {more} more" * (more > 0)


class Plan:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.results = f"results/{config.preset}"
        self.work = f"{self.results}/work"
        for study in config.designs:  # a misspelt key is refused even in a study that is not run
            study_settings(config, study)
        self.studies = {study: plan_study(config, study) for study in config.studies}
        self.figures = {figure.name: step for study in self.studies.values() for figure, step in study.figures.items()}
        self.jobs: dict[str, Job] = {}
        self._job_of: dict[str, Job] = {}
        self._pack([*(study.tables for study in self.studies.values()), *self.figures.values()])

    def folder(self, step: Step) -> str:
        """The folder of the job that computes `step`."""
        job = self._job_of[step.name]
        return f"{self.work}/{job.stage}/{job.name}"

    def inputs(self, name: str) -> list[str]:
        return sorted({self.folder(before) for step in self.jobs[name].steps for before in step.upstream()})

    def steps(self, name: str) -> list[Settings]:
        """All that a job needs to know, as plain data, which Snakemake can track. Paths start in `work`."""

        def paths(steps: Step | list[Step]) -> Any:
            if isinstance(steps, list):
                return [paths(step) for step in steps]
            return f"{steps.stage}/{self._job_of[steps.name].name}/{steps.name}"

        return [
            {
                "name": step.name,
                "function": f"dprime.stages.{step.function}",
                "settings": step.settings,
                "inputs": {key: paths(each) for key, each in step.inputs.items()},
            }
            for step in self.jobs[name].steps
        ]

    def code(self, name: str) -> str:
        job = self.jobs[name]
        stages = [f"dprime.stages.{step.function.partition(':')[0]}" for step in job.steps]
        return fingerprint([*stages, *(module for step in job.steps for module in modules_named(step.settings))])

    def _pack(self, targets: list[Step]) -> None:
        seen: set[str] = set()
        batches: dict[tuple[str, str], list[Step]] = defaultdict(list)

        def visit(step: Step) -> None:
            if step.name not in seen:
                seen.add(step.name)
                for before in step.upstream():
                    visit(before)
                batches[step.stage, step.batch].append(step)

        for target in targets:
            visit(target)
        size = self.config.jobs.steps_per_job
        for (stage, _), batch in batches.items():
            for steps in (batch[start : start + size] for start in range(0, len(batch), size)):
                job = Job(stage, f"{steps[0].slug}-{digest([step.name for step in steps])}", steps)
                self.jobs[job.name] = job
                self._job_of |= {step.name: job for step in steps}
