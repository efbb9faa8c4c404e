"""The results of a search study."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

from dprime.core.figure_style import add_legend, panels, version_label
from dprime.core.words import name_of
from dprime.report.figures.dots import dot_chart
from dprime.report.figures.source import Source
from dprime.report.papers.published import PUBLISHED_SEARCH

DASHES = ("-", "--", ":", "-.")


def _panels(source: Source, rows: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """The rows of each combination of the variables, with its title."""
    for values, part in rows.groupby(source.variables or ["study"], sort=False, dropna=False):
        yield source.title(dict(zip(source.variables, values, strict=False))), part


def _dots(axes: Axes, source: Source, rows: pd.DataFrame, column: str, published: dict[str, float]) -> None:
    observers = list(dict.fromkeys([*rows["observer"], *published]))
    dot_chart(axes, rows, column, "observer", observers, source.versions)
    if len(source.versions) == 1:
        axes.lines[0].set_label("Ours")
    if published:
        at = np.array([observers.index(name) for name in published]) + 0.15
        axes.plot(
            [*published.values()],
            at,
            "o",
            markerfacecolor="none",
            color="#CC79A7",
            markeredgewidth=1.4,
            label="Published",
        )
    random = set(rows.loc[rows["note"].astype(str).str.contains("random"), "observer"])
    axes.set_yticks(
        range(len(observers)),
        [f"{name_of(name)}\n(random weights)" if name in random else name_of(name) for name in observers],
    )


def _log_axis(axes: Axes) -> None:
    axes.set_xscale("log")
    low, high = axes.get_xlim()
    fine = [1, 1.5, 2, 3, 4, 6] if high > 2.5 * low else np.arange(1, 10, 0.5).tolist()
    axes.xaxis.set_major_locator(LogLocator(subs=[1, 2, 5] if high > 20 * low else fine))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter(NullFormatter())


def performance(source: Source) -> Figure:
    rows = source.table("search")
    if matched := rows["amplitude_low"].notna().any():
        rows = rows[rows["observer"].isin(source.settings["observers"])]  # humans read at one amplitude
    parts = list(_panels(source, rows))
    printed = PUBLISHED_SEARCH.get(source.settings["study"], {})
    figure, grid = panels(1 + (matched and rows["efficiency"].notna().any()), len(parts), size=(3.9, 2.6))
    for column, (title, part) in zip(grid.T, parts, strict=True):
        published = {
            observer: value for (signal, observer), value in printed.items() if {signal} == {*part.get("signal", [])}
        }
        if matched:
            reached = part["amplitude"].where(part["amplitude_low"].notna())
            _dots(column[0], source, part.assign(amplitude=reached), "amplitude", {})
            column[0].set_xlabel(f"Amplitude for a proportion correct of {part['matched_pc'].iloc[0]:.2f}")
            column[0].set_xlim(0, None)
        else:
            _dots(column[0], source, part, "pc", published if source.settings["study"] == "search_breast" else {})
            column[0].set(xlabel="Proportion correct", xlim=(0.4, 1.02))
        for axes in column[1:]:
            squared = {name: ratio**2 for name, ratio in published.items()}
            _dots(axes, source, part, "efficiency", squared if source.settings["study"] == "search_noise" else {})
            axes.set(xlabel="Efficiency", xlim=(-0.03, None))
        column[0].set_title(title)
    add_legend(figure)
    return figure


def curves(source: Source) -> Figure:
    rows = source.table("search_curves")
    parts, observers = list(_panels(source, rows)), list(rows["observer"].unique())
    varied = (
        rows[rows["curve"] == "pc"].groupby([*source.variables, "images", "observer"], dropna=False).size().max() > 1
    )
    kinds = ["pc", "lroc"] if varied else ["lroc"]
    figure, grid = panels(len(kinds), len(parts), size=(3.9, 2.9))
    # With one version, colour can tell the observers apart. With several it is the versions', as everywhere.
    palette = sns.color_palette("dark", len(observers))
    for column, (title, part) in zip(grid.T, parts, strict=True):
        for axes, kind in zip(column, kinds, strict=True):
            for (images, observer), line in part[part["curve"] == kind].groupby(["images", "observer"], sort=False):
                number = observers.index(observer)
                style = {"color": palette[number], "label": name_of(observer)}
                if len(source.versions) > 1:
                    style = version_label(images, source.versions) | {
                        "label": f"{name_of(observer)}, {name_of(images)}"
                    }
                sns.lineplot(
                    x=line["x"],
                    y=line["y"],
                    estimator=None,
                    sort=False,
                    linestyle=DASHES[number % 4],
                    legend=False,
                    ax=axes,
                    **style,
                )
                if len(line) == 1:
                    axes.plot(line["x"], line["y"], "o", color=style["color"])
                if kind == "pc":
                    axes.vlines(line["x"], line["y_low"], line["y_high"], color=style["color"], linewidth=0.8)
            if kind == "pc":
                _log_axis(axes)
                axes.set(xlabel="Amplitude", ylabel="Proportion correct")
            else:
                axes.set(xlabel="False alarm rate", ylabel="Lesions called and found", xlim=(0, 1), ylim=(0, 1.02))
        column[0].set_title(title)
    add_legend(figure)
    return figure
