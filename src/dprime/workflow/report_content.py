"""What the report needs from the plan, as plain data, so that a change in it rewrites the report."""

from typing import Any

from dprime.io.records import Settings
from dprime.report.figures.catalogue import TABLES
from dprime.workflow.conditions import observer_group, study_settings
from dprime.workflow.config.schema import Config
from dprime.workflow.file_studies import is_file_study
from dprime.workflow.methods import analysis_of, chain_of_study, design_paragraphs, task_in_words
from dprime.workflow.paper_sizes import shortfalls
from dprime.workflow.plan import Plan


def report_content(plan: Plan) -> Settings:
    config = plan.config
    studies = []
    for name, study in plan.studies.items():
        design, has_files = config.designs[name], is_file_study(config, name)
        variables = [*(["shift"] if design.shifts else []), *design.vary]
        if has_files:
            variables = list(next(iter(study.figures.values())).settings["rows"][0]["variables"])
        studies.append(
            {
                "name": name,
                "has_files": has_files,
                **(
                    {"notes": [], "task": "", "folder": plan.folder(study.tables)}
                    if has_files
                    else _in_words(config, name)
                ),
                "variables": variables,
                "images": design.images,
                "observers": _kinds_of_observers(config, name),
                "figures": [
                    {"name": each.name, "caption": each.caption, "table": each.table} for each in study.figures
                ],
                "shortfalls": [] if has_files else shortfalls(config, name),
            }
        )
    return {
        "config": config.model_dump(mode="json"),
        "studies": studies,
        "redrawn": {
            figure.name: drawing.settings
            for study in plan.studies.values()
            for figure, drawing in study.figures.items()
            if figure.needs == TABLES and "regions" not in figure.draw  # whose pictures are in no table
        },
        "steps": [[step.stage, plan.folder(step)] for step in plan.steps.values()],
    }


def _kinds_of_observers(config: Config, study: str) -> dict[str, str]:
    settings, design = study_settings(config, study), config.designs[study]
    observers = getattr(settings, observer_group(settings, design.task))
    return {name: observers[name].kind for name in design.observers}


def _in_words(config: Config, study: str) -> dict[str, Any]:
    """A simulated study's design, and what a reader must know about where its images and weights come from."""
    chain = chain_of_study(config, study)
    observers = [chain.condition.observers[name] for name in config.designs[study].observers]
    notes = [note for each in (chain.task.background, chain.task.signal, *observers) for note in each.caveats()]
    words = {"notes": notes, "design": design_paragraphs(chain, notes), "analysis": analysis_of(chain)}
    return words | {"task": task_in_words(chain)}
