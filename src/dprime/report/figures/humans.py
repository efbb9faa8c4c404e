"""Human readers beside the model observers, on the cases that the readers saw."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from dprime.core.figure_style import MARKERS, add_legend, colour, mark_unlearned, panels
from dprime.core.words import name_of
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
        count = int(means["n_readers"].iloc[0])
        title = [source.title(_plain(shared)), f"{count} reader{'s' * (count > 1)}", "forced choice" * forced]
        for axes, measure in zip(line, measures, strict=True):
            if part[measure].isna().all():
                axes.set_visible(False)
                continue
            _dots(axes, source, part, measure, [name for name in source.variables if name not in shared])
            axes.set_xlabel("Proportion correct of pairs (the AUC)" if forced else MEASURES[measure])
        line[0].set_title(", ".join(filter(None, title)), loc="left")
    add_legend(figure)
    return figure


def _plain(variables: dict[str, object]) -> dict[str, object]:
    """A column with gaps is read as floats."""
    return {
        name: f"{value:g}" if isinstance(value, float) else value
        for name, value in variables.items()
        if pd.notna(value)
    }


def _dots(axes: Axes, source: Source, rows: pd.DataFrame, measure: str, variables: list[str]) -> None:
    def label(row: pd.Series) -> str:
        who = name_of(row["observer"]) if row["role"] == "model" else name_of("humans")
        weights = "random weights" * ("random" in str(row.get("note")))
        own = source.title(_plain({name: row.get(name) for name in variables}))
        return ", ".join(filter(None, (who, weights, own)))

    rows = rows.assign(line=[label(row) for _, row in rows.iterrows()]).sort_values("role", kind="stable")
    lines, versions = list(rows["line"].unique()), list(rows.sort_index()["images"].unique())
    for images in versions:
        part = rows[rows["images"] == images].dropna(subset=measure)
        at = part["line"].map(lines.index) + (versions.index(images) + 1) / (len(versions) + 1) * 0.9 - 0.45
        style, each = {"color": colour(images, source.versions)}, part["role"] == "reader"
        axes.hlines(at[~each], part[f"{measure}_low"][~each], part[f"{measure}_high"][~each], color=style["color"])
        axes.plot(
            part[measure][~each], at[~each], MARKERS.get(images, "v"), color=style["color"], label=name_of(images)
        )
        axes.plot(part[measure][each], at[each], "|", color=style["color"], markersize=9, markeredgewidth=1.2)
        mark_unlearned(axes, part[measure][~each], at[~each], part["learned"][~each])
    axes.plot([], [], "|", color="0.4", markersize=9, markeredgewidth=1.2, label="One reader")
    axes.axhspan(-0.5, rows.loc[rows["role"] == "mean", "line"].nunique() - 0.5, color="0.95", zorder=0)
    axes.set_yticks(range(len(lines)), lines)
    axes.set_ylim(len(lines) - 0.5, -0.5)
    axes.grid(axis="x", color="0.88")
