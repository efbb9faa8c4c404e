"""The steps of a whole study: its conditions' chains, its tables and its figures."""

from collections import defaultdict
from dataclasses import dataclass

from pydantic_core import to_jsonable_python

from dprime.core.digest import digest
from dprime.io.records import Settings
from dprime.report.figures.catalogue import Figure, figures_of
from dprime.workflow.chain import Chain, describe
from dprime.workflow.conditions import Condition, conditions
from dprime.workflow.config.schema import Config
from dprime.workflow.file_studies import is_file_study, plan_file_study
from dprime.workflow.limits import check_limits
from dprime.workflow.search_chain import SearchChain
from dprime.workflow.steps import Drawing, Step


@dataclass
class Study:
    tables: Step
    figures: dict[Figure, Drawing]


def plan_study(config: Config, study: str) -> Study:
    if is_file_study(config, study):
        return Study(*plan_file_study(config, study))
    found = conditions(config, study)
    for condition in found:
        check_limits(condition)
    chain_of = SearchChain if found[0].is_search else Chain
    by_version: dict[str, list[Chain]] = defaultdict(list)
    for repeat in range(found[0].config.repeats):
        for chain in (chain_of(condition, repeat) for condition in found):
            by_version[digest([chain.condition.images, chain.condition.image_variables, repeat])].append(chain)

    has_thresholds = any(each.config.observers_trained_on == "hr" and not each.is_search for each in found)
    rows: list[Settings] = []
    steps: dict[str, Step] = {}
    for chains in by_version.values():
        columns = {_column(chain.condition): (chain.condition.observer, _observer(chain, chains)) for chain in chains}
        for chain in chains:
            condition, column = chain.condition, _column(chain.condition)
            made = {"images": chains[0].images, "restorer": chains[0].restorer, "observer": columns[column][1]}
            used = {key: step for key, step in made.items() if step}
            used["scores"], column = chains[0].scores(columns, column)
            if has_thresholds and chain.teacher.condition.images == "hr":
                used["threshold"] = chain.teacher.validation_scores(columns[column][1])
            steps |= {step.name: step for step in used.values()}
            rows.append(
                {key: getattr(condition, key) for key in ("images", "observer", "variables", "image_variables")}
                | {
                    "repeat": chain.repeat,
                    "column": column,
                    "steps": {key: step.name for key, step in used.items()},
                }
            )

    # Tables and figures get plain data, which the report keeps so that they can be drawn again.
    first, plain = chain_of(found[0], 0), found[0].config.model_dump(mode="json")
    task = to_jsonable_python(first.simulation) | {"crop": first.version.get("crop")}
    settings = {"study": study, "task": task, "rows": rows} | {
        key: plain[key] for key in ("margin", "false_alarm_rate")
    }
    tables = Step("studies", "tables:tabulate_study", study, study, settings, {"results": list(steps.values())})
    steps[tables.name] = tables
    figures = {}
    for figure in figures_of(study, plain, {name for each in found for name in each.variables}):
        scoring = {row["steps"]["scores"] for row in rows} if "scores" in figure.needs else set()
        inputs = [step for step in steps.values() if step.stage in figure.needs or step.name in scoring]
        drawn = settings | {"draw": f"dprime.report.{figure.draw}", "observers": to_jsonable_python(found[0].observers)}
        figures[figure] = Drawing(drawn, inputs)
    return Study(tables, figures)


def _column(condition: Condition) -> str:
    of_observer = {key: value for key, value in condition.variables.items() if key not in condition.image_variables}
    return describe(condition.observer, of_observer)


def _observer(chain: Chain, same_images: list[Chain]) -> Step:
    condition = chain.condition
    linear = None
    if condition.linear_observer:
        names = {name for other in same_images if (name := other.condition.linear_observer)}
        linear = chain.teacher.linear_observers(list(names))
    if condition.linear_observer != condition.observer or linear is None:
        return chain.teacher.network_observer(linear)
    return linear
