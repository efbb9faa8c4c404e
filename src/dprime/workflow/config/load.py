"""The defaults, under the preset, under the user's settings."""

from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, get_args

from pydantic import ValidationError

from dprime.core.messages import describe, not_among
from dprime.core.nested import merged
from dprime.errors import DprimeError
from dprime.observers.ideal import Ideal
from dprime.paths import PIPELINE
from dprime.workflow.config.files import check_size, read_yaml
from dprime.workflow.config.schema import Config, Design, Preset
from dprime.workflow.config.tasks import SimulatedTask


def load_config(user: Mapping[str, Any]) -> Config:
    check_size(user)
    preset = user.get("preset", _read("config.yaml")["preset"])
    if preset not in get_args(Preset):
        raise DprimeError(not_among("preset", preset, get_args(Preset)))
    config = validated(merged(_defaults(preset), _without_empty_sections(user, _defaults(preset))))
    designs = {name: _with_observers(config, name) for name in config.designs}
    return config.model_copy(update={"designs": designs})


def user_settings(files: Iterable[Path | str], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """From the files of --configfile, and the values of --config over them."""
    check_size(overrides)
    settings: dict[str, Any] = {}
    for layer in (*(read_yaml(Path(file)) for file in files), overrides):
        settings = merged(settings, _without_empty_sections(layer, settings))
    return settings


def validated(settings: Mapping[str, Any], where: str = "") -> Config:
    settings = _with_new_tasks_filled_in(settings)
    try:
        return Config.model_validate(settings)
    except ValidationError as error:
        raise DprimeError(where + describe(error.errors()[0], settings)) from None


def _with_observers(config: Config, study: str) -> Design:
    """A design that names no observer has the one that is recommended for its task."""
    design = config.designs[study]
    is_detection = getattr(config.tasks.get(design.task), "kind", "") == "detection"
    if ideal := [name for name in design.observers if is_detection and isinstance(config.observers.get(name), Ideal)]:
        others = [name for name in design.observers if name not in ideal]
        design = design.model_copy(update={"observers": others, "needs_ideal": True})
    if design.observers:
        return design
    tasks = validated(merged(config.model_dump(mode="json"), design.settings), f"In 'designs.{study}.settings': ").tasks
    if design.task not in tasks:
        raise DprimeError(not_among(f"designs.{study}.task", design.task, tasks))
    if not isinstance(task := tasks[design.task], SimulatedTask):
        raise DprimeError(f"'designs.{study}.observers' is missing. `dprime evaluate` names the one for these images.")
    settings = design.settings
    if task.recommended == "resnet":  # which is for signals that vary, so that no template suits them
        settings = merged({"observers": {"resnet": {"head": "pooled", "start": None}}}, settings)
    return design.model_copy(update={"observers": [task.recommended], "settings": settings})


@cache
def _read(name: str) -> dict[str, Any]:
    return read_yaml(PIPELINE / name)


def _defaults(preset: str) -> dict[str, Any]:
    return merged(_read("config.yaml"), _read(f"presets/{preset}.yaml"))


def _with_new_tasks_filled_in(settings: Mapping[str, Any]) -> Mapping[str, Any]:
    """A new task names its signal. What it leaves out is as the preset has it for `rayleigh` or `search_noise`."""
    if settings.get("preset") not in get_args(Preset) or not isinstance(settings.get("tasks"), Mapping):
        return settings
    built_in, tasks = _defaults(settings["preset"])["tasks"], dict(settings["tasks"])
    for name, task in tasks.items():
        if name not in built_in and isinstance(task, Mapping) and task.get("kind") != "images":
            model = built_in["search_noise" if task.get("kind") == "search" else "rayleigh"]
            defaults = {key: value for key, value in model.items() if key != "signal"}
            background = task.get("background") or settings.get("background")
            if "crop" in defaults and isinstance(background, Mapping) and isinstance(background.get("size"), int):
                defaults["crop"] = min(defaults["crop"], background["size"])
            tasks[name] = merged(defaults, task)
    return {**settings, "tasks": tasks}


def _without_empty_sections(user: Mapping[str, Any], defaults: Any) -> dict[str, Any]:
    """A section whose entries are all commented out reads as null, and changes nothing."""
    kept = {}
    for key, value in user.items():
        default = defaults.get(key) if isinstance(defaults, Mapping) else None
        if not (value is None and isinstance(default, Mapping)):
            kept[key] = _without_empty_sections(value, default) if isinstance(value, Mapping) else value
    return kept
