"""The steps of a whole study: its conditions' chains, its tables and its figures."""

from collections import defaultdict
from dataclasses import dataclass

from dprime.config.schema import Config
from dprime.figures.catalogue import Figure, figures_of
from dprime.formats import Settings
from dprime.plan.conditions import Condition, conditions
from dprime.plan.limits import check_limits
from dprime.plan.stages import Chain, describe
from dprime.plan.steps import Step, digest


@dataclass
class Study:
    tables: Step
    figures: dict[Figure, Step]


def plan_study(config: Config, study: str) -> Study:
    found = conditions(config, study)
    for condition in found:
        check_limits(condition)
    by_version: dict[str, list[Chain]] = defaultdict(list)
    for repeat in range(found[0].settings["repeats"]):
        for chain in (Chain(condition, repeat) for condition in found):
            by_version[digest([chain.condition.images, chain.condition.image_variables, repeat])].append(chain)

    rows: list[Settings] = []
    steps: dict[str, Step] = {}
    for chains in by_version.values():
        columns = {_column(chain.condition): (chain.condition.observer, _observer(chain, chains)) for chain in chains}
        shared = {"images": chains[0].images, "restorer": chains[0].restorer, "scores": chains[0].scores(columns)}
        for chain in chains:
            condition = chain.condition
            own = {key: step for key, step in shared.items() if step} | {"observer": columns[_column(condition)][1]}
            steps |= {step.name: step for step in own.values()}
            rows.append(
                {key: getattr(condition, key) for key in ("images", "observer", "variables", "image_variables")}
                | {
                    "repeat": chain.repeat,
                    "column": _column(condition),
                    "steps": {key: step.name for key, step in own.items()},
                }
            )

    first = Chain(found[0], 0)
    settings = {"study": study, "task": first.version, "rows": rows, "margin": found[0].settings["margin"]}
    tables = Step("studies", study, study, settings, {"results": list(steps.values())}, study)
    steps[tables.name] = tables
    figures = {}
    for figure in figures_of(study, found[0].settings, {name for each in found for name in each.variables}):
        inputs = [step for step in steps.values() if step.stage in figure.needs]
        drawn = settings | {"draw": f"dprime.figures.{figure.draw}", "observers": found[0].settings["observers"]}
        figures[figure] = Step(
            "figures", figure.name, figure.name, drawn, {"results": inputs}, f"{study}/{figure.needs}"
        )
    return Study(tables, figures)


def _column(condition: Condition) -> str:
    own = {key: value for key, value in condition.variables.items() if key not in condition.image_variables}
    return describe(condition.observer, own)


def _linear_name(condition: Condition) -> str | None:
    """The linear observer that a condition needs: its own, or the one that its network starts from."""
    return condition.settings["observers"][condition.observer].get("start", condition.observer)


def _observer(chain: Chain, same_images: list[Chain]) -> Step:
    condition = chain.condition
    linear = None
    if _linear_name(condition):
        names = {name for other in same_images if (name := _linear_name(other.condition))}
        linear = chain.linear_observers(list(names))
    if "training" in condition.settings["observers"][condition.observer] or linear is None:
        return chain.network_observer(linear)
    return linear
