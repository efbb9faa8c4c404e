"""The whole run, as steps. Each is one job of one rule, and the rules look theirs up here by name."""

import time
from collections import defaultdict
from pathlib import Path
from typing import Any

from dprime.core.digest import digest
from dprime.core.messages import not_among
from dprime.errors import DprimeError
from dprime.io.result_tables import TABLES, read_table
from dprime.workflow.conditions import study_settings
from dprime.workflow.config.schema import Config
from dprime.workflow.device import last_device, local_device, with_device
from dprime.workflow.layout import is_written, step_folder, step_outputs
from dprime.workflow.readings import with_read_conditions, with_readers
from dprime.workflow.runtime import Job
from dprime.workflow.steps import Drawing, Step
from dprime.workflow.studies import Study, plan_study


class Plan:
    def __init__(self, config: Config, root: str = "") -> None:
        """`root` is the prefix of a Snakemake module. Snakemake adds it to inputs and outputs, so those lack it."""
        self.root, self.planned_at = root, time.time()
        self.results = f"results/{config.preset}"
        self.work = f"{self.results}/work"
        if config.device == "auto":  # only outside a run, which settles that first
            config = with_device(config, last_device(Path(root, self.work)) or local_device())
        self.config = config = with_read_conditions(config)
        for study in config.designs:  # a misspelt key is refused even in a study that is not run
            study_settings(config, study)
        self.studies = {study: with_readers(plan_study(config, study), config.preset) for study in config.studies}
        self.figures: dict[str, Step] = {}  # the step that draws each
        for name, planned in self.studies.items():
            self.figures |= _figure_steps(name, planned)
        self.steps: dict[str, Step] = {}  # by name, each after its inputs
        for target in [*(study.tables for study in self.studies.values()), *self.figures.values()]:
            self._add(target)

    def step(self, name: str) -> Step:
        if name not in self.steps:  # a cluster's job reads the settings again
            raise DprimeError(f"There is no step {name}. If settings or code changed during the run, run again.")
        return self.steps[name]

    def folder(self, step: Step) -> str:
        return f"{self.root}{self.work}/{step_folder(step.stage, step.name)}"

    def outputs(self, steps: Step | list[Step]) -> list[str]:
        """What Snakemake knows these steps by."""
        if isinstance(steps, list):
            return [output for step in steps for output in self.outputs(step)]
        return step_outputs(f"{self.work}/{step_folder(steps.stage, steps.name)}")

    def job(self, name: str) -> Job:
        step = self.step(name)
        return Job(
            title=step.title,
            function=f"dprime.workflow.jobs.{step.function}",
            settings=step.settings,
            folder=self.folder(step),
            modules=step.modules,
            code=step.code,
            planned_at=self.planned_at,
            same_on_any_cores=step.stage in ("backgrounds", "measured"),
            on_gpu=step.on_gpu,
            jobs_per_gpu=self.config.jobs.per_gpu,
        )

    def inputs(self, name: str) -> dict[str, Path | list[Path]]:
        """The folders that a step reads, by their role. Its rule declares the same ones."""
        return {
            role: [Path(self.folder(each)) for each in steps] if isinstance(steps, list) else Path(self.folder(steps))
            for role, steps in self.step(name).inputs.items()
        }

    def images_of(self, study: str, images: str, **variables: Any) -> str:
        """The store of one version of a study's images. `variables` choose among several, as `signal_length=7`."""
        return self.folder(self._one_step("images", study, images, variables))

    def weights_of(self, study: str, restorer: str, **variables: Any) -> str:
        """The weights of one of a study's restorers."""
        return f"{self.folder(self._one_step('restorer', study, restorer, variables))}/weights.pt"

    def names(self, part: str = "figures") -> list[str]:
        """The names of the steps behind its `tables`, or behind its `figures`, which is all of them."""
        return [name for name, step in self.steps.items() if part == "figures" or step.stage != "figures"]

    def known_tables(self) -> list[str]:
        """The tables that have rows. Until the studies are tabulated, that is certain of one alone."""
        folders = [self.folder(study.tables) for study in self.studies.values()]
        if not all(map(is_written, folders)):
            return ["detection"]
        return [name for name in TABLES if name == "detection" or any(read_table(each, name) for each in folders)]

    def shown(self, part: str) -> dict[str, str]:
        """The `tables` or `figures` that users see, each with what it is made from."""
        if part == "tables":
            source = digest([study.tables.name for study in self.studies.values()])
            return {f"tables/{table}.csv": source for table in TABLES}
        return {f"figures/{name}.{kind}": step.name for name, step in self.figures.items() for kind in ("png", "pdf")}

    def stamp(self, part: str) -> str:
        """A file that exists only while nothing of other settings is shown in that part."""
        return f"{self.work}/shown/{part}/{digest(self.shown(part))}.json"

    def _add(self, step: Step) -> None:
        if step.name not in self.steps:
            for before in step.upstream():
                self._add(before)
            self.steps[step.name] = step

    def _one_step(self, role: str, study: str, images: str, variables: dict[str, Any]) -> Step:
        if study not in self.studies:
            raise DprimeError(not_among("study", study, self.studies))
        rows = self.studies[study].tables.settings.get("rows", [])
        rows = [row for row in rows if row["repeat"] == 0 and role in row["steps"]]
        if not rows:
            raise DprimeError(f"The study '{study}' stores no {role}.")
        if images not in (versions := dict.fromkeys(row["images"] for row in rows)):
            raise DprimeError(not_among(role, images, versions))
        choices = {str(row["image_variables"]): row for row in rows if row["images"] == images}
        names = {row["steps"][role] for row in choices.values() if variables.items() <= row["image_variables"].items()}
        if len(names) != 1:
            raise DprimeError(f"Choose one version of '{images}' in '{study}' by its variables: {'; '.join(choices)}.")
        return self.steps[names.pop()]


def _figure_steps(name: str, study: Study) -> dict[str, Step]:
    """A study's figures that have the same inputs are drawn in one step, since starting a job costs seconds."""
    groups: dict[tuple[str, ...], dict[str, Drawing]] = defaultdict(dict)
    for figure, drawing in study.figures.items():
        groups[figure.needs][figure.name] = drawing
    steps: dict[str, Step] = {}
    for group in groups.values():
        settings = {"study": name, "figures": {figure: drawing.settings for figure, drawing in group.items()}}
        results = next(iter(group.values())).inputs
        code = [drawing.settings["draw"].partition(":")[0] for drawing in group.values()]
        step = Step(
            "figures", "figures:draw_figures", name, ", ".join(group), settings, {"results": results}, False, code
        )
        steps |= dict.fromkeys(group, step)
    return steps
