"""Draw one figure, as PNG and PDF."""

from collections.abc import Sequence
from pathlib import Path
from pkgutil import resolve_name

from dprime.figures.source import Source
from dprime.figures.style import save
from dprime.formats import Settings


def draw_figure(settings: Settings, output: Path, *, results: Sequence[Path]) -> None:
    save(resolve_name(settings["draw"])(Source(settings, results)), output)
