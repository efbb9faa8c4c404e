"""The steps of a whole study: its conditions' chains, its tables and its figures."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from pydantic_core import to_jsonable_python

from dprime.core.digest import digest
from dprime.io.records import Settings
from dprime.observers.ideal import why_no_ideal
from dprime.observers.networks import NetworkObserver
from dprime.report.figures.catalogue import PAPER_DESIGNS, Figure, figures_of
from dprime.training.settings import Network
from dprime.workflow.chain import Chain, describe
from dprime.workflow.conditions import conditions
from dprime.workflow.config.schema import Config
from dprime.workflow.file_studies import is_file_study, plan_file_study
from dprime.workflow.limits import check_limits
from dprime.workflow.paper_sizes import share_of_paper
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
    chains = [chain_of(condition, repeat) for repeat in range(found[0].config.repeats) for condition in found]
    has_thresholds = any(each.config.observers_trained_on == "hr" and not each.is_search for each in found)
    by_version: dict[str, list[Chain]] = defaultdict(list)
    for chain in (*chains, *_further_trainings(chains[: len(found)])):
        version = chain.condition.images, chain.condition.image_variables, chain.repeat, chain.restorer_part
        by_version[digest(version)].append(chain)

    rows: list[Settings] = []
    retrained: list[Settings] = []
    steps: dict[str, Step] = {}
    for same_images in by_version.values():
        first = same_images[0]
        columns = {_column(chain): (chain.condition.observer, _observer(chain, same_images)) for chain in same_images}
        for chain in same_images:
            observer = columns[_column(chain)][1]
            made = {"images": first.images, "restorer": first.restorer, "observer": observer}
            used = {key: step for key, step in made.items() if step}
            used["scores"], column = (chain if chain.condition.is_search else first).scores(columns, _column(chain))
            row = {key: getattr(chain.condition, key) for key in ("images", "observer", "variables", "image_variables")}
            row["cells"] = chain.simulation.system.for_task(chain.task).table_cells()
            if is_further := chain.restorer_part or chain.observer_part:
                row["retrained"] = "restorer" if chain.restorer_part else "observer"
            elif has_thresholds and chain.teacher.condition.images == "hr":
                used["threshold"] = chain.teacher.validation_scores(observer)
            if not (is_further or chain.repeat or chain.condition.is_search or chain.condition.images == "hr"):
                row["measurement"] = digest(chain.simulation)
                row["no_ideal"] = why_no_ideal(chain.task, chain.simulation.system)
                used |= {} if row["no_ideal"] else {"ceiling": chain.ceiling}
            steps |= {step.name: step for step in used.values()}
            row |= {"repeat": chain.repeat, "column": column, "steps": {key: step.name for key, step in used.items()}}
            (retrained if is_further else rows).append(row)

    # Tables and figures get plain data, which the report keeps so that they can be drawn again.
    first, plain = chain_of(found[0], 0), found[0].config.model_dump(mode="json")
    task = to_jsonable_python(first.simulation) | {"crop": first.version.get("crop")}
    settings = {"study": study, "task": task, "rows": rows, "baseline": found[0].baseline} | {
        key: plain[key] for key in ("margin", "false_alarm_rate")
    }
    more: Settings = {
        "retrained": retrained,
        "recommended": first.recommended,
        "paper_share": share_of_paper(config, study),
    }
    more["may_stop"] = sum("stop_when_plain" in step.settings for step in steps.values())
    tables = Step("studies", "tables:tabulate_study", study, study, settings | more, {"results": list(steps.values())})
    steps = {name: steps[name] for row in rows for name in row["steps"].values()} | {tables.name: tables}
    figures = {}
    for figure in figures_of(study, plain, {name for each in found for name in each.variables}):
        scoring = {row["steps"]["scores"] for row in rows} if "scores" in figure.needs else set()
        inputs = [step for step in steps.values() if step.stage in figure.needs or step.name in scoring]
        drawn = settings | {"draw": f"dprime.report.{figure.draw}", "observers": to_jsonable_python(found[0].observers)}
        figures[figure] = Drawing(drawn, inputs)
    return Study(tables, figures)


def _further_trainings(chains: list[Chain]) -> Iterator[Chain]:
    """Of network observers; and of our restorers in a paper's study, whose claims are about a kind of network."""
    for chain in chains:
        condition, trainings = chain.condition, chain.condition.config.trainings
        if isinstance(condition.observers[condition.observer], NetworkObserver):
            yield from (replace(chain, observer_part=part) for part in range(1, trainings.observers))
        restorer = condition.config.restorers.get(condition.images)
        if condition.study in PAPER_DESIGNS and isinstance(restorer, Network):
            yield from (replace(chain, restorer_part=part) for part in range(1, trainings.restorers))


def _column(chain: Chain) -> str:
    condition = chain.condition
    of_observer = {key: value for key, value in condition.variables.items() if key not in condition.image_variables}
    return describe(
        condition.observer, of_observer | ({"training": chain.observer_part + 1} if chain.observer_part else {})
    )


def _observer(chain: Chain, same_images: list[Chain]) -> Step:
    condition = chain.condition
    linear = None
    if condition.linear_observer:
        names = {name for other in same_images if (name := other.condition.linear_observer)}
        linear = chain.teacher.linear_observers(list(names))
    if condition.linear_observer != condition.observer or linear is None:
        return chain.teacher.network_observer(linear)
    return linear
