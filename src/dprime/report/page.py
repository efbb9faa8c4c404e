"""One self-contained HTML page, and the record of how its results were made."""

import base64
from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import yaml
from jinja2 import Environment, PackageLoader, StrictUndefined

from dprime.core.progress import duration
from dprime.core.words import name_of
from dprime.evaluation.answer import signed, with_interval
from dprime.io.manifest import read_manifest
from dprime.io.records import Settings, write_json
from dprime.report.findings import Tables, findings, overall_answer, tables_by_study
from dprime.report.methods import study_methods
from dprime.report.papers.index import number_in_paper, paper_indexes
from dprime.report.provenance import commit, versions
from dprime.report.terms import terms, versions_in_words
from dprime.report.titles import question, title_of
from dprime.statistics.summary import in_words


def write_report(content: Settings, page: Path) -> None:
    results, config = page.parent, content["config"]
    provenance = {
        "written": datetime.now(UTC).strftime("%Y-%m-%d %H:%M UTC"),
        "commit": commit(),
        "versions": versions(),
        "stages": _usage(content["steps"]),
    }
    write_json(results / "provenance.json", provenance | {"config": config, "figures": content["redrawn"]})
    tables = tables_by_study(results / "tables")
    studies = [
        study
        | {
            "title": title_of(study),
            "tables": _with_blanks(tables[study["name"]]),
            "found": findings(tables[study["name"]], study["variables"], config["margin"]),
            "methods": study_methods(study, tables[study["name"]]),
            "versions": versions_in_words(study),
        }
        for study in content["studies"]
    ]
    text = (
        templates(results)
        .get_template("report.html")
        .render(
            **provenance,
            config=config,
            studies=studies,
            question=question([study["found"] for study in studies]),
            overall=overall_answer({study["title"]: study["found"] for study in studies}),
            claims=[row for study in studies for row in study["tables"]["claims"]],
            indexes=list(paper_indexes(studies)),
            terms=list(terms(studies, tables)),
            settings=yaml.safe_dump(_settings_in_use(config), sort_keys=False, default_flow_style=None, width=100),
        )
    )
    page.write_text(text, encoding="utf-8")


def templates(results: Path) -> Environment:
    """With the filters that they use. `results` is the folder that has the figures."""
    environment = Environment(
        loader=PackageLoader("dprime.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "name": name_of,
        "duration": duration,
        "verdict": in_words,
        "interval": with_interval,
        "number_in_paper": number_in_paper,
        "number": lambda text, form: signed(text, form) if text else "",
        "picture": lambda name: base64.b64encode((results / "figures" / f"{name}.png").read_bytes()).decode(),
    }
    return environment


def _with_blanks(tables: Tables) -> Tables:
    """A column that a run's tables lack reads as empty."""
    return {name: [defaultdict(str, row) for row in rows] for name, rows in tables.items()}


def _settings_in_use(config: Settings) -> Settings:
    """Without the studies, tasks, restorers and observers that did not run. provenance.json has them all."""
    designs = {name: config["designs"][name] for name in config["studies"]}
    used = {name for each in designs.values() for name in (each["task"], *each["images"], *each["observers"])}
    used |= {each.get("start") for name, each in config["observers"].items() if name in used}
    searches = {config["tasks"][each["task"]]["kind"] == "search" for each in designs.values()}
    groups = ["tasks", "restorers", *("search_observers" if each else "observers" for each in searches)]
    kept = {group: {name: each for name, each in config[group].items() if name in used} for group in groups}
    return config | {"designs": designs, "observers": {}, "search_observers": {}} | kept


def _usage(steps: list[list[str]]) -> dict[str, dict[str, Any]]:
    """Jobs, seconds and hardware by stage, from the manifest in each step's folder."""
    stages: dict[str, dict[str, Any]] = defaultdict(lambda: {"jobs": 0, "seconds": 0.0, "hardware": []})
    for stage, folder in steps:
        usage = read_manifest(Path(folder))
        stages[stage]["jobs"] += 1
        stages[stage]["seconds"] += usage.seconds
        stages[stage]["hardware"] = sorted({*stages[stage]["hardware"], usage.hardware})
    return stages
