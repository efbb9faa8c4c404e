"""Draw figures, each as PNG and PDF."""

from collections.abc import Sequence
from pathlib import Path
from pkgutil import resolve_name

from dprime.core.figure_style import save
from dprime.io.records import Settings
from dprime.report.figures.source import Source


def draw_figures(output: Path, *, study: str, figures: dict[str, Settings], results: Sequence[Path] = ()) -> None:
    for name, figure in figures.items():
        save(resolve_name(figure["draw"])(Source(figure, results)), output, name)
