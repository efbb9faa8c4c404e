"""A study's design, spelled out as its conditions."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from pydantic_core import to_jsonable_python

from dprime.core.messages import nearest, not_among
from dprime.core.nested import leaves, look_up, merged, nested, with_value
from dprime.core.observer import Observer
from dprime.core.task import Background
from dprime.errors import DprimeError
from dprime.evaluation.twin_outputs import FEWEST_CASES
from dprime.observers.channelised import FewOutputs
from dprime.observers.ideal import Ideal
from dprime.observers.networks import NetworkObserver
from dprime.report.variables import VARIABLES
from dprime.workflow.adjustments import adjusted, background_key
from dprime.workflow.config.load import validated
from dprime.workflow.config.schema import Config, Design

MEASURED = ("hr", "lr", "lr_wide")
UNSHIFTED = "as_trained"
MOST_CONDITIONS = 5000
PRACTICE_IMAGES = 200


@dataclass(frozen=True)
class Condition:
    """One observer on one version of one task's images."""

    study: str
    task: str
    images: str
    observer: str
    variables: dict[str, Any]  # those that bear on it
    image_variables: dict[str, Any]  # those of them that bear on its images
    config: Config  # with this condition's values in place
    unshifted: Config  # the same as its restorer is trained

    @property
    def task_settings(self) -> Any:
        """Its entry under `tasks`: a `DetectionTask` or a `SearchTask`."""
        return self.config.tasks[self.task]

    @property
    def is_search(self) -> bool:
        return self.task_settings.kind == "search"

    @property
    def baseline(self) -> str:
        return baseline_of(self.config, self.study)

    @property
    def ideal(self) -> Ideal:
        """The settings of the ideal observer, which reads the measurement whether or not a study names it."""
        return next((each for each in self.config.observers.values() if isinstance(each, Ideal)), Ideal())

    @property
    def is_restored(self) -> bool:
        return self.images in self.config.restorers

    @property
    def background(self) -> Background:
        return look_up(self.config, background_key(self.config, self.task))

    @property
    def observers(self) -> dict[str, Observer]:
        return look_up(self.config, observer_group(self.config, self.task))

    @property
    def linear_observer(self) -> str | None:
        """The linear observer that it needs: itself, or the one that its network starts from."""
        return linear_observer(self.observers, self.observer)

    @property
    def design(self) -> Design:
        return self.config.designs[self.study]

    @property
    def cross_validated(self) -> list[str]:
        """The study's observers that learn so little that its test cases can train them too."""
        task, design = self.task_settings, self.design
        has_cases = not self.is_search and task.twins and task.cases(task.test_images) >= FEWEST_CASES
        if not (has_cases and self.background.has_independent_cases) or self.config.repeats > 1:
            return []
        # Thresholds, and the best observer of lr_wide, are chosen on validation cases.
        if self.config.observers_trained_on == "hr" or "lr_wide" in design.images:
            return []
        if any(variable.endswith(("trained_on", ".kind", ".start")) for variable in design.vary):
            return []
        starts = {getattr(self.observers[name], "start", None) for name in design.observers}
        return [
            name for name in design.observers if isinstance(self.observers[name], FewOutputs) and name not in starts
        ]

    @property
    def is_all_cross_validated(self) -> bool:
        return self.cross_validated == self.design.observers

    @property
    def validation_images(self) -> int:
        """If no observer needs them, only human readers may want a few, to practise on."""
        images = self.task_settings.validation_images
        return min(images, PRACTICE_IMAGES) if self.is_all_cross_validated else images


def baseline_of(config: Config, study: str) -> str:
    """What a study calls its lr images: that, or their system's name for them, such as `fbp`."""
    design = config.designs[study]
    name = look_up(config, f"tasks.{design.task}.degradation").baseline
    return name if name in design.images and name not in config.restorers and "lr" not in design.images else "lr"


def observer_group(config: Config, task: str) -> str:
    """The top-level key under which a task's observers are defined."""
    return "search_observers" if config.tasks[task].kind == "search" else "observers"


def linear_observer(observers: Mapping[str, Observer], name: str) -> str | None:
    return getattr(observers[name], "start", None) if isinstance(observers[name], NetworkObserver) else name


def study_settings(config: Config, study: str) -> Config:
    """The settings as `study` sees them, before its variables take their values."""
    if "device" in config.designs[study].settings:
        raise DprimeError(f"In 'designs.{study}.settings': 'device' is for the whole run. Set it at the top level.")
    base = merged(config.model_dump(mode="json"), config.designs[study].settings)
    return validated(base, f"In 'designs.{study}.settings': ")


def conditions(config: Config, study: str) -> list[Condition]:
    if study not in config.designs:
        raise DprimeError(not_among("studies", study, config.designs))
    design, settings = config.designs[study], study_settings(config, study)
    _check_names(settings, study)
    base = settings.model_dump(mode="json")
    keys = {variable: _key(variable, config, study, base) for variable in design.vary}
    sizes = [design.images, design.observers, [UNSHIFTED, *design.shifts], *design.vary.values()]
    if (count := math.prod(map(len, sizes)) * base["repeats"]) > MOST_CONDITIONS:
        raise DprimeError(
            f"'designs.{study}' has {count:,} conditions, repeats counted. The limit is {MOST_CONDITIONS:,}."
        )

    def settled(changed: Mapping[str, Any], part: str) -> Config:
        return adjusted(validated(changed, f"In 'designs.{study}.{part}': "), study)

    found: dict[tuple[Any, ...], Condition] = {}
    for values in _points(study, design):
        varied = merged(base, *map(nested, keys.values(), values))
        unshifted = settled(varied, "vary")
        checked = {variable: _plain(to_jsonable_python(look_up(unshifted, key))) for variable, key in keys.items()}
        shifted = {name: settled(merged(varied, shift), f"shifts.{name}") for name, shift in design.shifts.items()}
        for (shift, settings), images, observer in product(
            [(UNSHIFTED, unshifted), *shifted.items()], design.images, design.observers
        ):
            if images == "lr_wide" and settings.observers_trained_on == "hr":  # whose crop is another
                continue
            image_variables, variables = (
                ({"shift": shift} if shifted else {})
                | {name: value for name, value in checked.items() if f"{keys[name]}.".startswith(prefixes)}
                for prefixes in _bearing(settings, design.task, images, observer)
            )
            condition = Condition(study, design.task, images, observer, variables, image_variables, settings, unshifted)
            found.setdefault((images, observer, *variables.items()), condition)
    return [_widened(each, found.values()) if each.images == "lr_wide" else each for each in found.values()]


def _points(study: str, design: Design) -> list[tuple[Any, ...]]:
    """The combinations of its variables' values: all of them, or those on its cross."""
    for variable, value in design.cross_at.items():
        if value not in design.vary.get(variable, ()):
            raise DprimeError(
                f"'designs.{study}.cross_at' has {variable} at {value}, which is not among its values under 'vary'."
            )

    def steps_from_centre(values: tuple[Any, ...]) -> int:
        point = dict(zip(design.vary, values, strict=True))
        return sum(point[variable] != value for variable, value in design.cross_at.items())

    return [values for values in product(*design.vary.values()) if steps_from_centre(values) <= 1]


def _bearing(config: Config, task: str, images: str, observer: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """How the keys start that bear on a version's images, and those that bear on an observer's result on them."""
    of_images = ["seed.", "data_range.", "mixed_precision.", "background.", f"tasks.{task}.", f"restorers.{images}."]
    group = observer_group(config, task)
    of_observer = [f"{group}.{observer}."] if images == "hr" else [f"{group}.{observer}.", "observers_trained_on."]
    if start := linear_observer(look_up(config, group), observer):
        of_observer += [f"{group}.{start}.", "linear_training."]
    return tuple(of_images), (*of_images, *of_observer)


def _widened(condition: Condition, others: Iterable[Condition]) -> Condition:
    if condition.is_search:
        raise DprimeError(f"In '{condition.study}', 'lr_wide' has no meaning: in search, observers see whole images.")
    task = condition.task_settings
    restorers = [each.config.restorers[each.images] for each in others if each.is_restored]
    widest = max((each.receptive_field(task.degradation) for each in restorers), default=0)
    crop = min(task.crop + 2 * widest, condition.background.size)
    return replace(condition, config=with_value(condition.config, f"tasks.{condition.task}.crop", crop))


def _plain(value: Any) -> Any:
    """A value as a table's cell."""
    return (value[0] if len(value) == 1 else " ".join(map(str, value))) if isinstance(value, list) else value


def _key(variable: str, config: Config, study: str, settings: Mapping[str, Any]) -> str:
    key = VARIABLES[variable].format(task=config.designs[study].task) if variable in VARIABLES else variable
    fixed = (
        "designs.",
        "jobs.",
        "preset",
        "device",
        "studies",
        "repeats",
        "trainings.",
        "stop_early",
        "margin",
        "false_alarm_rate",
    )
    valid = [name for name, _ in leaves(settings) if not name.startswith(fixed)]
    if key not in valid:
        best = nearest(variable, [name for name in [*VARIABLES, *valid] if name != variable])
        raise DprimeError(f"'designs.{study}.vary' cannot vary '{variable}'. The nearest valid variable is '{best}'.")
    return key


def _check_names(config: Config, study: str) -> None:
    design = config.designs[study]
    if design.task not in config.tasks:
        raise DprimeError(not_among(f"designs.{study}.task", design.task, config.tasks))
    observers = look_up(config, observer_group(config, design.task))
    if reserved := {*MEASURED, "measurement"} & {*config.restorers} | {"label", "case", "case_id", "id", "index"} & {
        *observers
    }:
        raise DprimeError(f"The name '{min(reserved)}' is reserved: a restorer or observer needs another.")
    changed = [*design.vary, *(key for shift in design.shifts.values() for key in shift)]
    if (used := background_key(config, design.task)) != "background" and any(
        key.startswith("background") for key in changed
    ):
        raise DprimeError(f"'designs.{study}' changes the top-level background, but its task has '{used}'.")
    for name, shift in design.shifts.items():
        if name == UNSHIFTED or not shift or shift.keys() - {"tasks", "background"}:
            raise DprimeError(
                f"'designs.{study}.shifts.{name}' must change 'tasks' or 'background', and not be named {UNSHIFTED}."
            )
    for key, names, valid in (
        ("images", design.images, [*MEASURED, baseline_of(config, study), *config.restorers]),
        ("observers", design.observers, observers),
    ):
        for name in names:
            if name not in valid:
                raise DprimeError(not_among(f"designs.{study}.{key}", name, valid))
