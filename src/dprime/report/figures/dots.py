"""A chart with a horizontal line for each condition, and on it a dot and an interval for each version."""

from collections.abc import Sequence

import pandas as pd
from matplotlib.axes import Axes

from dprime.core.figure_style import MARKERS, mark_unlearned, version_label


def dot_chart(
    axes: Axes,
    rows: pd.DataFrame,
    column: str,
    key: str,
    lines: Sequence[str],
    versions: Sequence[str],
    heights: pd.Series | None = None,
) -> pd.Series:
    """Each row lies on the one of `lines` that its `key` names. Gives the height at which each row is drawn."""
    shown = list(rows["images"].unique())
    if heights is None:
        heights = rows[key].map(lines.index) + 0.9 * ((rows["images"].map(shown.index) + 1) / (len(shown) + 1) - 0.5)
    for images, part in rows.groupby("images", sort=False):
        at, style = heights[part.index], version_label(images, versions)
        axes.hlines(at, part[f"{column}_low"], part[f"{column}_high"], color=style["color"])
        axes.plot(part[column], at, MARKERS.get(images, "v"), markersize=5, **style)
        if "learned" in part:
            mark_unlearned(axes, part[column], at, part["learned"])
    axes.set_yticks(range(len(lines)), lines)
    axes.set_ylim(len(lines) - 0.5, -0.5)
    axes.grid(axis="x", color="0.92")
    return heights
