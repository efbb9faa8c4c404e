"""Each version's noise power spectrum and signal transfer."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from dprime.core.figure_style import add_legend, panels, version_label
from dprime.report.figures.source import Source

MOST_REGIONS = 8
PRECISE = 0.15  # a point is always drawn if its standard error is under this share of the surest point's transfer


def frequencies(source: Source) -> Figure:
    """A column for each region of a user's images. Of simulated ones, one condition."""
    table = source.table("frequencies")
    if "region" in table:
        if "dose" in table:  # each version's first
            table = table[table["dose"] == table.groupby("images")["dose"].transform("first")]
        parts = dict(list(table.groupby("region", sort=False))[:MOST_REGIONS])
    else:
        # The table has a run of rising frequencies for each set of images, in the order of the study's rows.
        sets, chosen = (
            list(dict.fromkeys(row["steps"]["images"] for row in source.rows)),
            source.each_version().values(),
        )
        keep = (table["frequency"].diff() < 0).cumsum().isin([sets.index(row["steps"]["images"]) for row in chosen])
        parts = {
            source.title({key: value for row in chosen for key, value in row["image_variables"].items()}): table[keep]
        }
    if len(parts) == 1:
        figure, grid = panels(1, 2, size=(3.6, 3))
    else:
        figure, grid = panels(2, len(parts), size=(2.5, 2.5), sharey="row")
        grid = grid.T
    for (noise, signal), (title, rows) in zip(grid, parts.items(), strict=True):
        unit = rows["per"].iloc[0]
        for images, part in rows.groupby("images", sort=False):
            noise.plot(part["frequency"], part["nps"], **version_label(images, source.versions))
        noise.set(yscale="log", ylabel=f"Noise power (grey² {unit}²)", title=title)
        _signal(signal, rows, source.versions)
        for axes in (noise, signal):
            axes.set(xlabel=f"Frequency (cycles per {unit})", xlim=(0, rows["frequency"].max()))
            if len(parts) > 1:
                axes.label_outer()
    add_legend(figure)
    return figure


def _signal(axes: Axes, rows: pd.DataFrame, versions: list[str]) -> None:
    rows = rows.reindex(columns=["images", "frequency", "transfer", "transfer_se", "signal_amplitude"]).fillna(
        {"transfer_se": 0}
    )
    is_known = rows["transfer"].notna().any() or rows["signal_amplitude"].isna().all()
    # Where the signal is weak, a few cases leave the transfer unknown, and its errors would set the scale.
    errors = rows["transfer_se"]
    if errors.any():
        rows = rows[errors <= max(5 * errors[errors > 0].min(), PRECISE * abs(rows["transfer"][errors.idxmin()]))]
    for images, part in rows.groupby("images", sort=False):
        style, values = version_label(images, versions), part["transfer" if is_known else "signal_amplitude"]
        half_width, line = 1.96 * part["transfer_se"], "o-" if part["transfer_se"].any() else "-"
        axes.plot(part["frequency"], values, line, markersize=3, **style)
        axes.vlines(
            part["frequency"], values - half_width, values + half_width, color=style["color"], alpha=0.6, linewidth=1
        )
    axes.axhline(0, color="0.7", linewidth=0.6)
    axes.set_ylabel("Signal transfer" if is_known else "Signal amplitude")
