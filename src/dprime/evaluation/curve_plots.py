"""d′ against the dose or the acceleration, with PSNR and SSIM beside it."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from dprime.core.figure_style import CEILING, add_legend, ceilings, line_style, mark_unlearned, panels, version_label
from dprime.core.words import name_of

type Rows = Sequence[Mapping[str, Any]] | pd.DataFrame
MOST_COLUMNS = 12
MOST_LABELS = 7  # that fit along an axis
UNBOUNDED = "AUC of 1: d′ has no upper bound"


def plot_curves(detection: Rows, x: str, by: str, fidelity: Rows = (), *, x_label: str = "") -> Figure:
    """A row for each observer, and then for PSNR and SSIM. A column for each value of `by`, if the rows have it."""
    table, measured = pd.DataFrame(detection), pd.DataFrame(fidelity)
    versions, steps = list(table["images"].unique()), sorted(table[x].unique())
    lines = [(name_of(observer), "dprime", rows) for observer, rows in table.groupby("observer", sort=False)]
    lines += [("", measure, measured) for measure in ("psnr", "ssim") if measure in measured]
    columns = list(table[by].unique())[:MOST_COLUMNS] if by in table else [None]
    if len(columns) > 1:
        figure, grid = panels(len(lines), len(columns), size=(2.6, 2.1), sharex=True, sharey="row")
    else:
        figure, grid = panels(1, len(lines), size=(2.7 if len(lines) > 1 else 4.5, 3), sharex=True)
        grid = grid.T
    for line, (observer, y, rows) in zip(grid, lines, strict=True):
        for axes, column in zip(line, columns, strict=True):
            _curves(axes, rows[rows[by] == column] if by in rows else rows, x, y, versions)
            axes.set(xscale="log", xlabel=x_label or name_of(x).removesuffix(" (%)"))
            axes.set_xticks(steps, _tick_labels(steps))
            axes.set_xticks([], minor=True)
            axes.set_ylabel(f"d′, {observer}" if observer else name_of(y), parse_math=False)
            if len(columns) > 1:
                axes.label_outer()
    for axes, column in zip(grid[0], columns, strict=True) if len(columns) > 1 else ():
        axes.set_title(str(column), parse_math=False)
    add_legend(figure)
    return figure


def _tick_labels(steps: Sequence[float]) -> list[str]:
    """On a logarithmic axis. A step has none if it would run into the label before it."""
    least_ratio = (steps[-1] / steps[0]) ** (1 / MOST_LABELS)
    labels, labelled = [], 0.0
    for step in steps:
        if step >= least_ratio * labelled:
            labels.append(f"{step:.3g}")
            labelled = step
        else:
            labels.append("")
    return labels


def _curves(axes: Axes, rows: pd.DataFrame, x: str, y: str, versions: list[str]) -> None:
    for images, part in rows.sort_values(x).groupby("images", sort=False):
        # Versions often agree to within a marker, so each is nudged sideways.
        nudge = (rows[x].max() / rows[x].min()) ** (0.02 * (versions.index(images) - (len(versions) - 1) / 2))
        at, style = part[x] * nudge, version_label(images, versions)
        axes.plot(at, part[y], markersize=5, **style, **line_style(images, versions))
        low, high = part[f"{y}_low"].clip(lower=-1e9), part[f"{y}_high"]
        is_open = high > 1e9
        axes.vlines(
            at, low.where(low > -1e9, part[y]), high.where(~is_open, part[y]), color=style["color"], linewidth=1
        )
        if is_open.any():
            axes.plot(at[is_open], part[y][is_open], "o", color="0.4", fillstyle="none", markersize=11, label=UNBOUNDED)
        mark_unlearned(axes, at, part[y], part["learned"])
    if y == "dprime" and len(ideal := ceilings(rows, y, x)):
        axes.plot(ideal.index, ideal, **CEILING)
    axes.grid(axis="y", color="0.92")
