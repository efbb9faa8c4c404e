"""Human readers beside the model observers, on the cases that the readers saw."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from dprime.core.figure_style import add_legend, colour, panels
from dprime.core.words import counted, name_of
from dprime.report.figures.dots import dot_chart
from dprime.report.figures.source import Source

MEASURES = {"auc": "AUC", "pc": "Proportion correct"}


def readers(source: Source) -> Figure:
    """A row of panels for each reader study."""
    rows = source.table("readers")
    if "auc" not in rows:
        figure, ((axes,),) = panels(1, 1, size=(6, 0.5))
        axes.set_axis_off()
        axes.text(0.5, 0.5, "The readers saw other images than the present settings give.", ha="center")
        return figure
    rows = rows.dropna(subset="auc")
    studies, measures = rows.groupby("reader_study", sort=False), [each for each in MEASURES if each in rows]
    lines = max((part["role"] != "reader").sum() for _, part in studies)
    figure, grid = panels(len(studies), len(measures), size=(4.4, min(1.3 + 0.26 * lines, 30)), sharey="row")
    for line, (_, part) in zip(grid, studies, strict=True):
        means = part[part["role"] == "mean"]
        shared = {
            name: means[name].iloc[0]
            for name in source.variables
            if name in means and means[name].nunique(dropna=False) == 1
        }
        shared = {name: value for name, value in shared.items() if pd.notna(value)}
        forced = means["method"].iloc[0] == "2afc"
        panel = counted(int(means["n_readers"].iloc[0]), "reader")
        title = [source.title(shared), panel, "forced choice" if forced else ""]
        for axes, measure in zip(line, measures, strict=True):
            if part[measure].isna().all():
                axes.set_visible(False)
                continue
            _dots(axes, source, part, measure, [name for name in source.variables if name not in shared])
            axes.set_xlabel("Proportion correct of pairs (the AUC)" if forced else MEASURES[measure])
        line[0].set_title(", ".join(filter(None, title)), loc="left")
    add_legend(figure)
    return figure


def _dots(axes: Axes, source: Source, rows: pd.DataFrame, measure: str, variables: list[str]) -> None:
    def label(row: pd.Series) -> str:
        who = name_of(row["observer"]) if row["role"] == "model" else name_of("humans")
        weights = "random weights" if "random" in str(row.get("note")) else ""
        condition = source.title({name: row[name] for name in variables if pd.notna(row.get(name))})
        return ", ".join(filter(None, (who, weights, condition)))

    rows = rows.assign(line=[label(row) for _, row in rows.iterrows()]).sort_values("role", kind="stable")
    rows = rows.dropna(subset=measure)
    summaries = rows[rows["role"] != "reader"].sort_index()
    ticks: dict[str, Any] = {"markersize": 9, "markeredgewidth": 1.2}
    heights = dot_chart(axes, summaries, measure, "line", list(rows["line"].unique()), source.versions)
    for (images, line), part in rows[rows["role"] == "reader"].groupby(["images", "line"]):
        height = heights[(summaries["images"] == images) & (summaries["line"] == line)].iloc[0]
        axes.plot(part[measure], [height] * len(part), "|", color=colour(images, source.versions), **ticks)
    axes.plot([], [], "|", color="0.4", label="One reader", **ticks)
    axes.axhspan(-0.5, rows.loc[rows["role"] == "mean", "line"].nunique() - 0.5, color="0.95", zorder=0)
