"""A study's sizes, beside those of the preset `paper`."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from dprime.core.nested import look_up
from dprime.core.words import name_of
from dprime.workflow.conditions import observer_group, study_settings
from dprime.workflow.config.load import load_config
from dprime.workflow.config.schema import Config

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


def shortfalls(config: Config, study: str) -> list[list[str]]:
    """Each size that differs: what it is, ours, and the paper's."""
    ours = dict(_sizes(config, study))
    return [
        [label, _text(ours.get(label, "not run")), _text(value)]
        for label, value in _papers(study).items()
        if ours.get(label, "") != value
    ]


def share_of_paper(config: Config, study: str) -> float:
    """The smallest share that any of its sets of training or test images is of the paper's."""
    papers, shares = _papers(study), [1.0]
    for label, ours in _sizes(config, study) if papers else ():
        if label.lower().endswith(("training images", "test images", "covariance")) and label in papers:
            most, papers_most = (max(each) if isinstance(each, list) else each for each in (ours, papers[label]))
            shares.append(most / papers_most)
    return min(shares)


@cache
def _papers(study: str) -> dict[str, Any]:
    paper = load_config({"preset": "paper"})
    return dict(_sizes(paper, study)) if study in paper.designs else {}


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
