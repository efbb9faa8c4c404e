"""The main figure of a study that has no curve to show: each version's d′, and its change from the baseline."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from dprime.core.figure_style import CEILING, add_legend, ceilings, panels
from dprime.core.words import name_of
from dprime.evaluation.answer import CONTROLS
from dprime.report.figures.dots import dot_chart
from dprime.report.figures.source import Source


def verdicts(source: Source) -> Figure:
    rows = source.table("detection")
    rows["condition"] = [source.title(row["variables"]) for row in source.rows]
    observer = rows.sort_values("recommended", ascending=False, kind="stable")["observer"].iloc[0]
    rows = rows[rows["observer"] == observer]
    changes, conditions = _changes(source, rows), list(rows["condition"].unique())
    height = min(1.3 + 0.16 * len(conditions) * (1 + len(source.versions)), 40)
    figure, (line,) = panels(1, 2 if len(changes) else 1, size=(3.6, height), sharey=True)

    rows = rows.assign(dprime_high=rows["dprime_high"].where(np.isfinite(rows["dprime_high"]), rows["dprime"]))
    heights = dot_chart(line[0], rows, "dprime", "condition", conditions, source.versions)
    if len(ideal := ceilings(rows, "dprime", "condition")):
        places = ideal.index.map(conditions.index)
        line[0].vlines(ideal, places - 0.45, places + 0.45, **CEILING | {"linestyle": "--"})
    line[0].set_xlabel(f"Detectability d′ ({name_of(observer)})", parse_math=False)
    for axes in line[1:]:
        margin = 100 * source.settings["margin"]
        axes.axvspan(-margin, margin, color="0.5", alpha=0.12, linewidth=0)
        axes.axvline(0, color="0.5", linewidth=0.8)
        # Each version keeps the height that it has in the first panel.
        dot_chart(axes, changes, "dprime_change", "condition", conditions, source.versions, heights=heights)
        axes.set_xlabel(f"Change in d′ from {name_of(changes['second'].iloc[0])} (%)", parse_math=False)
    if len(conditions) == 1:
        line[0].set_yticks(heights, map(name_of, rows["images"]), parse_math=False)
        line[0].set_title(conditions[0])
    if len(conditions) > 1 or len(ideal):
        add_legend(figure)
    return figure


def _changes(source: Source, rows: pd.DataFrame) -> pd.DataFrame:
    """Those of `rows` that are restored, with their change in per cent. hr would dwarf the others."""
    table = source.table("comparisons")
    if table.empty:
        return table
    table = table[(table["second"] != "hr") & ~table["first"].isin(CONTROLS) & np.isfinite(table["dprime_change_high"])]
    keys, columns = ["images", "observer", *source.variables], [f"dprime_change{end}" for end in ("", "_low", "_high")]
    table = table.rename(columns={"first": "images"}).reindex(columns=[*keys, "second", *columns])
    changes = rows.reset_index().merge(table, on=keys).set_index("index")
    changes[columns] *= 100
    return changes
