"""PSNR beside detection: as a detection loss gains weight, and as the images leave the training distribution."""

import numpy as np
import pandas as pd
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

TRAINED_ON = {"own": "retrained", "hr": "trained on HR"}


def _by_observer(rows: pd.DataFrame) -> list[tuple[str, str, pd.DataFrame]]:
    rows = rows.assign(trained_on=rows.get("trained_on", "own"))
    return [
        (observer, trained, part) for (trained, observer), part in rows.groupby(["trained_on", "observer"], sort=False)
    ]


def psnr_against_auc(source: Source) -> Figure:
    table, detection = source.table("tradeoffs"), source.table("detection")
    groups, best = _by_observer(table[table["against"] == "lr"]), table[table["against"] == "best_lr"][:1]
    trainings, observers = (list(dict.fromkeys(group[part] for group in groups)) for part in (1, 0))
    figure, grid = panels(len(trainings), len(observers), size=(3.3, 2.9), sharex=True, sharey="row")
    for observer, trained, part in groups:
        axes = grid[trainings.index(trained), observers.index(observer)]
        for images, line in part.groupby("images", sort=False):
            style, line = version_label(images, source.versions), line.sort_values("detection_weight")
            axes.plot(line["psnr"], line["auc"], marker=MARKERS.get(images, "v"), **style)
            axes.vlines(line["psnr"], line["auc_low"], line["auc_high"], color=style["color"], linewidth=1)
            mark_unlearned(axes, line["psnr"], line["auc"], line["learned"])
            for turn, row in enumerate(line.dropna(subset="detection_weight").itertuples()):
                place, offset = (row.auc_high, 3) if turn % 2 else (row.auc_low, -10)
                label = f"{row.detection_weight:g}"
                axes.annotate(
                    label, (row.psnr, place), (0, offset), textcoords="offset points", ha="center", size="small"
                )
        first = part.iloc[0]
        lr = first["psnr"] - first["psnr_change"], first["auc"] - first["difference"]
        axes.plot(*lr, MARKERS["lr"], **version_label("lr", source.versions))
        for row in best.itertuples():
            best_one = f"{name_of(row.against_observer)} on {name_of(row.against_images)}"
            label = f"Best LR observer found ({best_one}): a lower bound on the ideal"
            axes.axhline(row.auc - row.difference, color=COLOURS["lr"], linestyle="--", linewidth=1, label=label)
        for ideal in ceilings(detection, "auc", "observer")[:1]:
            axes.axhline(ideal, **CEILING)
        on_hr = detection.loc[(detection["images"] == "hr") & (detection["observer"] == observer), "auc"]
        title = f"{name_of(observer)}, {TRAINED_ON[trained]}" + "".join(f"\n(on HR: {auc:.3f})" for auc in on_hr[:1])
        axes.set(title=title, xlabel=name_of("psnr"), ylabel="AUC")
        axes.margins(0.1)
        axes.label_outer()
    add_legend(figure)
    return figure


def changes(source: Source) -> Figure:
    """A line of the chart for each test distribution."""
    table, alarms = source.table("tradeoffs"), source.table("false_alarms")
    table = table[table["against"] == "lr"].rename(columns={"low": "difference_low", "high": "difference_high"})
    groups = [group for group in _by_observer(table) if group[1] == "own"] or _by_observer(table)
    readers = list(alarms.groupby("observer", sort=False)) if len(alarms) else []
    shifts = list(table["shift"].unique())
    size = (2.9, 1.2 + 0.42 * len(shifts))
    figure, (line,) = panels(1, 1 + len(groups) + len(readers), size=size, sharey=True)

    def chart(axes: Axes, rows: pd.DataFrame, column: str, level: float) -> None:
        dot_chart(axes, rows, column, "shift", shifts, source.versions)
        axes.set_yticks(range(len(shifts)), [name_of(shift).replace("_", " ") for shift in shifts])
        axes.axvline(level, color="0.5", linewidth=0.8, zorder=0)
        axes.hlines(np.arange(1, len(shifts)) - 0.5, 0, 1, "0.92", transform=axes.get_yaxis_transform(), linewidth=0.8)

    chart(line[0], groups[0][2], "psnr_change", 0)
    line[0].set(title="Fidelity", xlabel="Change in PSNR from LR (dB)")
    for axes, (observer, trained, part) in zip(line[1:], groups, strict=False):
        chart(axes, part, "difference", 0)
        axes.set(title=f"{name_of(observer)}, {TRAINED_ON[trained]}", xlabel="Change in AUC from LR")
    for axes, (observer, part) in zip(line[1 + len(groups) :], readers, strict=True):
        chart(axes, part, "false_alarms", source.settings["false_alarm_rate"])
        axes.xaxis.set_major_formatter(lambda rate, _: f"{100 * rate:.3g}")
        axes.set(title=f"{name_of(observer)}, trained on HR", xlabel="False alarms (%)")
        axes.set_xlim(left=0)
    add_legend(figure)
    return figure
