"""A study's design, spelled out as its conditions."""

import math
from dataclasses import dataclass
from itertools import product
from typing import Any

from dprime.config.load import validated
from dprime.config.messages import nearest, not_among
from dprime.config.nested import leaves, look_up, merged, nested
from dprime.config.schema import Config
from dprime.errors import DprimeError
from dprime.formats import Settings

MEASURED = ("hr", "lr")
MOST_CONDITIONS = 5000
VARIABLES = {
    "signal_length": "tasks.{task}.signal.length",
    "signal": "tasks.{task}.signal",
    "layers": "restorers.srcnn.layers",
    "blocks": "observers.resnet.blocks",
    "training_images": "observers.resnet.training.images",
}


@dataclass(frozen=True)
class Condition:
    """One observer on one version of one task's images."""

    study: str
    task: str
    images: str
    observer: str
    variables: dict[str, Any]  # those that bear on it
    image_variables: dict[str, Any]  # those of them that bear on its images
    settings: Settings  # the whole config, with this condition's values in place

    @property
    def is_search(self) -> bool:
        return observer_group(self.settings, self.task) == "search_observers"

    @property
    def observers(self) -> Settings:
        return self.settings[observer_group(self.settings, self.task)]

    @property
    def linear_observer(self) -> str | None:
        """The linear observer that it needs: its own, or the one that its network starts from."""
        return _linear_observer(self.observers, self.observer)


def observer_group(settings: Settings, task: str) -> str:
    """The top-level key under which a task's observers are defined."""
    return "search_observers" if settings["tasks"][task]["kind"] == "search" else "observers"


def _linear_observer(observers: Settings, name: str) -> str | None:
    return observers[name].get("start") if "training" in observers[name] else name


def study_settings(config: Config, study: str) -> Settings:
    """The config as `study` sees it, before its variables take their values."""
    base = merged(config.model_dump(mode="json"), config.designs[study].settings)
    return validated(base, f"In 'designs.{study}.settings': ").model_dump(mode="json")


def conditions(config: Config, study: str) -> list[Condition]:
    if study not in config.designs:
        raise DprimeError(not_among("studies", study, config.designs))
    design, base = config.designs[study], study_settings(config, study)
    _check_names(config, study, base)
    keys = {variable: _key(variable, config, study, base) for variable in design.vary}
    count = math.prod(map(len, [design.images, design.observers, *design.vary.values()])) * base["repeats"]
    if count > MOST_CONDITIONS:
        raise DprimeError(
            f"'designs.{study}' has {count:,} conditions, repeats counted. The limit is {MOST_CONDITIONS:,}."
        )

    found: dict[tuple[Any, ...], Condition] = {}
    for values in product(*design.vary.values()):
        varied = merged(base, *map(nested, keys.values(), values))
        settings = validated(varied, f"In 'designs.{study}.vary': ").model_dump(mode="json")
        checked = {variable: _plain(look_up(settings, key)) for variable, key in keys.items()}
        for images, observer in product(design.images, design.observers):
            of_images = (
                "seed.",
                "data_range.",
                "mixed_precision.",
                "background.",
                f"tasks.{design.task}.",
                f"restorers.{images}.",
            )
            group = observer_group(settings, design.task)
            start = _linear_observer(settings[group], observer)
            of_observer = (f"{group}.{observer}.", *([f"{group}.{start}.", "linear_training."] if start else []))
            image_variables, variables = (
                {name: value for name, value in checked.items() if f"{keys[name]}.".startswith(prefixes)}
                for prefixes in (of_images, of_images + of_observer)
            )
            condition = Condition(study, design.task, images, observer, variables, image_variables, settings)
            found.setdefault((images, observer, *variables.items()), condition)
    return list(found.values())


def _plain(value: Any) -> Any:
    """A value as a table's cell."""
    return (value[0] if len(value) == 1 else " ".join(map(str, value))) if isinstance(value, list) else value


def _key(variable: str, config: Config, study: str, settings: Settings) -> str:
    key = VARIABLES[variable].format(task=config.designs[study].task) if variable in VARIABLES else variable
    fixed = ("designs.", "jobs.", "preset", "studies", "repeats", "margin")
    valid = [name for name, _ in leaves(settings) if not name.startswith(fixed)]
    if key not in valid:
        best = nearest(variable, [name for name in [*VARIABLES, *valid] if name != variable])
        raise DprimeError(f"'designs.{study}.vary' cannot vary '{variable}'. The nearest valid variable is '{best}'.")
    return key


def _check_names(config: Config, study: str, settings: Settings) -> None:
    design = config.designs[study]
    if design.task not in settings["tasks"]:
        raise DprimeError(not_among(f"designs.{study}.task", design.task, settings["tasks"]))
    observers = settings[observer_group(settings, design.task)]
    if reserved := {*MEASURED} & {*settings["restorers"]} | {"label", "case", "case_id", "id", "index"} & {*observers}:
        raise DprimeError(f"The name '{min(reserved)}' is reserved: a restorer or observer needs another.")
    for key, names, valid in (
        ("images", design.images, [*MEASURED, *settings["restorers"]]),
        ("observers", design.observers, observers),
    ):
        for name in names:
            if name not in valid:
                raise DprimeError(not_among(f"designs.{study}.{key}", name, valid))
