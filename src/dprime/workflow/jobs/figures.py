"""Draw one figure, as PNG and PDF."""

from collections.abc import Sequence
from pathlib import Path
from pkgutil import resolve_name

from dprime.core.figure_style import save
from dprime.io.records import Settings
from dprime.report.figures.source import Source


def draw_figure(settings: Settings, output: Path, *, results: Sequence[Path]) -> None:
    save(resolve_name(settings["draw"])(Source(settings, results)), output)
