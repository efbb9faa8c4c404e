"""`dprime redraw`: the result figures, from a run's tables alone."""

import json
import re
from pathlib import Path
from pkgutil import resolve_name
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from dprime.errors import DprimeError
from dprime.io.records import check_format
from dprime.io.result_tables import TABLES, read_table, write_table

DRAWING = r"dprime\.report\.(figures\.\w+|papers\.spectra):[a-z]\w*"


def redraw(
    results: Annotated[Path, typer.Argument(help="A folder with tables/ and provenance.json.")],
    output: Annotated[Path, typer.Option(help="Where the figures go.")] = Path("figures"),
) -> None:
    """Draw the figures that show results, as PNG and PDF, from tables alone. Nothing is simulated or trained."""
    from dprime.core.figure_style import save
    from dprime.report.figures.source import Source

    try:
        record = json.loads((file := results / "provenance.json").read_bytes())
    except ValueError:
        raise DprimeError(f"{file} is damaged.") from None
    check_format(file, record)
    variables = {name: set(design["vary"]) | {"shift"} for name, design in record["config"]["designs"].items()}
    output.mkdir(parents=True, exist_ok=True)
    for name, settings in record["figures"].items():
        draw = _present_name(settings["draw"])
        # The file may be anyone's, so it may name nothing but a function that draws.
        if not (re.fullmatch(r"\w[\w-]*", name) and re.fullmatch(DRAWING, draw)):
            raise DprimeError(f"{file} names a figure that dprime does not have: {name!r}.")
        used = {variable for row in settings["rows"] for variable in row["variables"]}
        foreign = set().union(*variables.values()) - used
        with TemporaryDirectory() as folder:  # the study's tables, as they were before they were merged
            for table in TABLES:
                rows = (row for row in read_table(results / "tables", table) if row["study"] == settings["study"])
                write_table(
                    Path(folder, f"{table}.csv"), ({key: row[key] for key in row if key not in foreign} for row in rows)
                )
            save(resolve_name(draw)(Source(settings, [Path(folder)])), output, name)
    print(f"Drew {len(record['figures'])} figures in {output}.")


def _present_name(draw: str) -> str:
    """Results of version 0.1 name the functions that draw by the modules that held them then."""
    draw = draw.replace("dprime.figures.spectra:", "dprime.report.papers.spectra:")
    return draw.replace("dprime.figures.", "dprime.report.figures.")
