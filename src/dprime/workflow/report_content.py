"""What the report needs from the plan, as plain data, so that a change in it rewrites the report."""

from collections.abc import Iterator
from typing import Any

from dprime.core.nested import look_up
from dprime.core.words import name_of
from dprime.io.records import Settings
from dprime.report.figures.catalogue import TABLES
from dprime.workflow.conditions import observer_group, study_settings
from dprime.workflow.config.load import load_config
from dprime.workflow.config.schema import Config
from dprime.workflow.file_studies import is_file_study
from dprime.workflow.methods import chain_of_study, design_sentences
from dprime.workflow.plan import Plan

TASK_SIZES = {
    "test_images": "Test images",
    "height": "Rows of an image",
    "width": "Columns of an image",
    "pixel": "Pixel size (mm)",
    "crop": "Crop that observers see (pixels)",
    "fidelity_images": "Images for MSE, PSNR and SSIM",
}
NETWORK_SIZES = {
    "blocks": "residual blocks",
    "filters": "filters",
    "training.images": "training images",
    "training.patch": "training patch (pixels)",
    "training.steps": "most training steps",
}


def report_content(plan: Plan) -> Settings:
    config, paper = plan.config, load_config({"preset": "paper"})
    studies = []
    for name, study in plan.studies.items():
        ours, printed = dict(_sizes(config, name)), dict(_sizes(paper, name)) if name in paper.designs else {}
        design, has_files = config.designs[name], is_file_study(config, name)
        studies.append(
            {
                "name": name,
                "has_files": has_files,
                **({"notes": [], "folder": plan.folder(study.tables)} if has_files else _in_words(config, name)),
                "variables": ["region"] if has_files else [*(["shift"] if design.shifts else []), *design.vary],
                "figures": [
                    {"name": each.name, "number": each.number, "caption": each.caption} for each in study.figures
                ],
                "shortfalls": [
                    [label, _text(ours.get(label, "not run")), _text(value)]
                    for label, value in printed.items()
                    if ours.get(label, "") != value
                ],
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


def _in_words(config: Config, study: str) -> dict[str, Any]:
    """A simulated study's design, and what a reader must know about where its images and weights come from."""
    chain = chain_of_study(config, study)
    observers = [chain.condition.observers[name] for name in config.designs[study].observers]
    notes = [note for each in (chain.task.background, chain.task.signal, *observers) for note in each.caveats()]
    return {"notes": notes, "design": " ".join(design_sentences(chain)), "margin": chain.condition.config.margin}


def _sizes(config: Config, study: str) -> Iterator[tuple[str, Any]]:
    settings, design = study_settings(config, study).model_dump(mode="json"), config.designs[study]
    yield from ((name_of(variable), values) for variable, values in design.vary.items())
    task, observers = settings["tasks"][design.task], observer_group(study_settings(config, study), design.task)
    sizes = task | (task.get("background") or {})
    yield from ((label, sizes[key]) for key, label in TASK_SIZES.items() if key in sizes)
    yield "Observers", [name_of(name) for name in design.observers]
    if observers == "observers" and any("training" not in settings[observers][name] for name in design.observers):
        yield "Images for each covariance", settings["linear_training"]["images"]
        yield "Mean difference from", settings["linear_training"]["mean_difference"]
    for group, names in (("restorers", design.images), (observers, design.observers)):
        for name in names:
            for key, label in NETWORK_SIZES.items():
                varied = group == "observers" and key.replace(".", "_") in design.vary
                try:
                    if not varied:
                        yield f"{name_of(name)}: {label}", look_up(settings, f"{group}.{name}.{key}")
                except (KeyError, TypeError):  # hr, lr and linear observers have no such size
                    continue


def _text(value: Any) -> str:
    if isinstance(value, list):
        return "; ".join(map(_text, value))
    return "whole images" if value is None else f"{value:,}" if isinstance(value, int) else str(value)
