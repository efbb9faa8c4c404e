"""Results against a study's variable, with their intervals."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from dprime.core.figure_style import (
    CEILING,
    COLOURS,
    MARKERS,
    add_legend,
    ceilings,
    mark_unlearned,
    panels,
    version_label,
)
from dprime.core.words import name_of
from dprime.report.figures.dots import dot_chart
from dprime.report.figures.source import Source
from dprime.report.papers.published import PAPER_TRAINING_IMAGES


def _plot(axes: Axes, rows: pd.DataFrame, x: str, y: str, versions: list[str], *, log: bool = False) -> None:
    """A line for each version. One that `x` does not bear on is a band."""
    ticks = sorted(rows[x].dropna().unique())
    place = np.log if log else np.asarray
    lines = list(rows.dropna(subset=x)["images"].unique())
    for images, part in rows.groupby("images", sort=False):
        style = version_label(images, versions)
        if images not in lines:
            level = part.iloc[0]
            axes.axhspan(level[f"{y}_low"], level[f"{y}_high"], color=style["color"], alpha=0.15, linewidth=0)
            axes.axhline(level[y], linestyle="-" if level["learned"] else ":", **style)
            continue
        # Versions often agree to within a marker, so each is nudged sideways.
        nudge = 0.018 * (np.ptp(place(ticks)) or 1) * (lines.index(images) - (len(lines) - 1) / 2)
        at = place(part[x].to_numpy(float)) + nudge
        sns.lineplot(
            x=at,
            y=part[y].to_numpy(),
            marker=MARKERS.get(images, "v"),
            markersize=5.5,
            markeredgewidth=0.4,
            errorbar=None,
            legend=False,
            ax=axes,
            **style,
        )
        axes.vlines(at, part[f"{y}_low"], part[f"{y}_high"], color=style["color"], linewidth=1)
        mark_unlearned(axes, at, part[y], part["learned"])
    if y == "auc" and len(ideal := ceilings(rows, y, x)):
        axes.plot(place(ideal.index.to_numpy(float)), ideal, **CEILING)
    axes.set_xticks(place(ticks), [f"{tick:,.0f}" for tick in ticks])
    if len(ticks) == 1:  # or the nudges would fill the axis
        axes.set_xlim(place(ticks)[0] - 0.2, place(ticks)[0] + 0.2)
    axes.set(xlabel=name_of(x), ylabel=name_of(y))
    axes.grid(axis="y", color="0.92")
    axes.ticklabel_format(axis="y", useOffset=False)


def _auc_by(
    source: Source, rows: pd.DataFrame, x: str, *, note: str = "", log: bool = False, paired: bool = True
) -> Figure:
    """A panel for each observer. Under it, the paired changes from lr, far surer than the AUCs' bars suggest."""
    observers, changes = rows.groupby("observer", sort=False), _changes(source, rows) if paired else rows[:0]
    size = (3.3 if len(observers) > 1 else 4.8, 2.7)
    figure, grid = panels(1 + (len(changes) > 0), len(observers), size=size, sharex=True, sharey="row")
    for column, (observer, part) in zip(grid.T, observers, strict=True):
        _plot(column[0], part, x, "auc", source.versions, log=log)
        column[0].set_title(name_of(observer) + note)
        for axes in column[1:]:
            margin = 100 * source.settings["margin"]
            axes.axhspan(-margin, margin, color="0.5", alpha=0.12, linewidth=0)
            axes.axhline(0, color=COLOURS["lr"], linewidth=1)
            _plot(axes, changes[changes["observer"] == observer], x, "dprime_change", source.versions, log=log)
    for axes in grid.flat:
        axes.label_outer()
    add_legend(figure)
    return figure


def _changes(source: Source, rows: pd.DataFrame) -> pd.DataFrame:
    """The restored `rows`' change in d' from lr, in per cent."""
    table = source.table("comparisons")
    if table.empty:
        return table
    table = table[(table["second"] == "lr") & (table["first"] != "hr")].rename(columns={"first": "images"})
    keys = ["images", "observer", *source.variables]
    table = table.merge(rows[keys], on=keys)
    for column in ("dprime_change", "dprime_change_low", "dprime_change_high"):
        table[column] = 100 * table[column].where(np.isfinite(table["dprime_change_high"]))
    return table


def auc(source: Source) -> Figure:
    return _auc_by(source, source.table("detection"), source.variables[0])


def auc_by_blocks(source: Source) -> Figure:
    rows = source.table("detection")
    size = min(rows["training_images"].dropna(), key=lambda images: abs(images - PAPER_TRAINING_IMAGES))
    rows = rows[rows["training_images"].fillna(size) == size]
    return _auc_by(source, rows, "blocks", note=f", trained on {size:,.0f} images")


def auc_by_training_set(source: Source) -> Figure:
    """In a cross, only one size has a choice of depths. Taking the best there would look like an effect of the size."""
    rows = source.table("detection")
    sizes = rows.groupby("blocks")["training_images"].nunique()
    depths = sizes.index[sizes == sizes.max()]
    if len(depths) == 1:
        rows = rows[rows["blocks"].fillna(depths[0]) == depths[0]]
        return _auc_by(source, rows, "training_images", note=f" of {depths[0]:.0f} blocks", log=True)
    return _auc_by(source, rows[rows["best_depth"]], "training_images", note=", best depth", log=True, paired=False)


def fidelity(source: Source) -> Figure:
    figure, grid = panels(1, 3)
    for axes, measure in zip(grid[0], ("mse", "psnr", "ssim"), strict=True):
        _plot(axes, source.table("fidelity"), source.variables[0], measure, source.versions)
    add_legend(figure)
    return figure


def mse(source: Source) -> Figure:
    """With lr for scale, and enlarged, because depth matters far less than having a network at all."""
    figure, ((whole, enlarged),) = panels(1, 2, size=(3.6, 3.1))
    rows = source.table("fidelity")
    _plot(whole, rows, source.variables[0], "mse", source.versions)
    _plot(enlarged, rows.dropna(subset=source.variables[0]), source.variables[0], "mse", source.versions)
    for row in source.table("published").itertuples():
        whole.axhline(
            row.published, color=COLOURS[row.images], linestyle="--", label=f"{name_of(row.images)}, published"
        )
    whole.set_title("Against LR")
    enlarged.set_title("Enlarged")
    add_legend(figure)
    return figure


def auc_of_any_study(source: Source) -> Figure:
    """A line of the chart for each combination of the variables, and a panel for each observer."""
    rows = source.table("detection")
    rows["condition"] = [source.title(row["variables"]) for row in source.rows]
    conditions, observers = list(rows["condition"].unique()), rows.groupby("observer", sort=False)
    height = 1.3 + 0.12 * len(conditions) * (1 + len(source.versions))
    figure, grid = panels(1, len(observers), size=(4.2, min(height, 40)), sharex=True, sharey=True)
    for axes, (observer, of_observer) in zip(grid[0], observers, strict=True):
        dot_chart(axes, of_observer, "auc", "condition", conditions, source.versions)
        if len(ideal := ceilings(of_observer, "auc", "condition")):
            lines = ideal.index.map(conditions.index)
            axes.vlines(ideal, lines - 0.45, lines + 0.45, **CEILING | {"linestyle": "--"})
        axes.set(title=name_of(observer), xlabel="AUC")
    add_legend(figure)
    return figure
