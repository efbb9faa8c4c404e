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
from dprime.io.manifest import read_manifest
from dprime.io.records import Settings, write_json
from dprime.io.result_tables import read_table
from dprime.report.findings import findings
from dprime.report.methods import study_methods
from dprime.report.provenance import commit, versions
from dprime.statistics.summary import in_words


def write_report(content: Settings, page: Path) -> None:
    results = page.parent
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
        "methods": study_methods,
        "number": lambda text, form: format(float(text), form).replace("-", "−") if text else "",
        "picture": lambda name: base64.b64encode((results / "figures" / f"{name}.png").read_bytes()).decode(),
    }
    provenance = {
        "written": datetime.now(UTC).strftime("%Y-%m-%d %H:%M UTC"),
        "commit": commit(),
        "versions": versions(),
        "stages": _usage(content["steps"]),
    }
    write_json(results / "provenance.json", provenance | {"config": content["config"], "figures": content["redrawn"]})
    text = environment.get_template("report.html").render(
        **content,
        tables={
            name: read_table(results / "tables", name)
            for name in ("claims", "detection", "fidelity", "comparisons", "published", "search", "readers")
        },
        findings=findings(results / "tables"),
        **provenance,
        settings=yaml.safe_dump(content["config"], sort_keys=False, default_flow_style=None, width=100),
    )
    page.write_text(text, encoding="utf-8")


def _usage(steps: list[list[str]]) -> dict[str, dict[str, Any]]:
    """Jobs, seconds and hardware by stage, from the manifest in each step's folder."""
    stages: dict[str, dict[str, Any]] = defaultdict(lambda: {"jobs": 0, "seconds": 0.0, "hardware": []})
    for stage, folder in steps:
        usage = read_manifest(Path(folder))
        stages[stage]["jobs"] += 1
        stages[stage]["seconds"] += usage.seconds
        stages[stage]["hardware"] = sorted({*stages[stage]["hardware"], usage.hardware})
    return stages
