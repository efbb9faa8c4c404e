"""The figures of `evaluate`: each version's d′, or where it looked for the signal and where the classes differ."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from dprime.core.figure_style import CEILING, add_legend, colour, panels
from dprime.core.words import name_of
from dprime.observers.channels import signal_sd, smoothed

if TYPE_CHECKING:
    from dprime.evaluation.regions import Window
    from dprime.evaluation.survey import Survey

REGION, SIGNAL = "#56B4E9", "#F0E442"
MOST_BOXES = 50
TITLES = ("Mean present image", "Present − absent, smoothed", "Present − absent, in the region")


def plot_dprimes(detection: Sequence[Mapping[str, Any]], comparisons: Sequence[Mapping[str, Any]]) -> Figure:
    """A panel for each observer. Under each version but the first is its verdict against the first."""
    versions, observers = (list(dict.fromkeys(row[key] for row in detection)) for key in ("images", "observer"))
    verdicts = {(row["first"], row["observer"]): row["verdict"] for row in comparisons}
    figure, (line,) = panels(1, len(observers), size=(0.9 * len(versions) + 1.2, 3), sharey=True)
    for row in detection:
        errors = [[row["dprime"] - row["dprime_low"]], [row["dprime_high"] - row["dprime"]]]
        style = {"marker": "o", "capsize": 3, "color": colour(row["images"], versions)}
        line[observers.index(row["observer"])].errorbar(versions.index(row["images"]), row["dprime"], errors, **style)
    for axes, observer in zip(line, observers, strict=True):
        labels = [f"{name_of(name)}\n{verdicts.get((name, observer), '')}" for name in versions]
        axes.set_xticks(range(len(versions)), labels, parse_math=False)
        axes.set_title(name_of(observer), parse_math=False)
        axes.set_xlim(-0.5, len(versions) - 0.5)
        for row in detection:
            if "efficiency" in row and row["observer"] == observer:
                at = versions.index(row["images"])
                axes.plot([at - 0.5, at + 0.5], [row["ceiling_dprime"]] * 2, **CEILING)
    if any("efficiency" in row for row in detection):
        add_legend(figure)
    line[0].set_ylabel("d′, with its 95% interval")
    return figure


def plot_regions(surveyed: Mapping[str, tuple["Window", "Survey"]]) -> Figure:
    """A row for each version. Axes count the first version's pixels, as --centre does."""
    figure, grid = panels(len(surveyed), 3, size=(3.4, 2.9))
    for line, (name, (window, found)) in zip(grid, surveyed.items(), strict=True):
        view, corners = window.view, np.unique(window.corners.reshape(-1, 2), axis=0)
        difference = smoothed(found.whole_means[1] - found.whole_means[0], signal_sd(view) / 2)
        origin = corners[0] if len(corners) == 1 else -np.array(view.centre) + 0.5 * (view.zoom - 1)
        pictures = found.whole_means[1], difference, (found.means[1] - found.means[0]).mean(0)
        for axes, picture, corner in zip(line, pictures, ((0, 0), (0, 0), origin), strict=True):
            shown = axes.imshow(picture, cmap="gray", interpolation="none", extent=_extent(picture, corner, view.zoom))
            figure.colorbar(shown, ax=axes, shrink=0.8)
            axes.set(xlabel="Column", ylabel="Row", autoscale_on=False)
            for axis in (axes.xaxis, axes.yaxis):
                axis.set_major_locator(MaxNLocator(5, integer=True))
        for axes in line[:2]:
            for corner in corners[:MOST_BOXES]:
                left, right, bottom, top = _extent(pictures[2], corner, view.zoom)
                axes.add_patch(Rectangle((left, top), right - left, bottom - top, fill=False, color=REGION))
                outline_signal(axes, view.signal, corner, view.zoom)
        outline_signal(line[2], view.signal, origin, view.zoom)
        if len(corners) > 1:
            line[2].set(xlabel="Columns from the centre", ylabel="Rows from the centre")
        for axes, title in zip(line, TITLES, strict=True):
            axes.set_title(f"{name}\n{title}" if len(surveyed) > 1 else title, fontsize="medium", parse_math=False)
    keys = {"Region": REGION} if view.signal is None else {"Region": REGION, "Signal, at half its peak": SIGNAL}
    handles = [Line2D([], [], color=colour, linewidth=2) for colour in keys.values()]
    figure.legend(handles, list(keys), loc="outside upper center", ncols=2, frameon=False)
    return figure


def outline_signal(axes: Axes, signal: NDArray[Any] | None, corner: Any = (0, 0), zoom: float = 1.0) -> None:
    """At half its peak. `corner` is its first pixel's row and column."""
    if signal is not None and np.ptp(signal):
        rows, columns = (
            (np.arange(size) + start + 0.5) / zoom - 0.5 for size, start in zip(signal.shape, corner, strict=True)
        )
        axes.contour(columns, rows, np.abs(signal), [np.abs(signal).max() / 2], colors=SIGNAL, linewidths=1)


def _extent(picture: NDArray[Any], corner: Any, zoom: float) -> tuple[float, float, float, float]:
    top, left = np.divide(corner, zoom) - 0.5
    return left, left + picture.shape[1] / zoom, top + picture.shape[0] / zoom, top
