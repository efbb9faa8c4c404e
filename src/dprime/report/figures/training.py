"""Whether networks are what they are called: an observer that has finished learning, and a GAN that acts as one."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from dprime.core.figure_style import COLOURS, add_legend, panels, version_label
from dprime.io.records import read_record
from dprime.report.figures.source import Source

COLUMNS = 5
STAGES = {
    "hr": {"label": "HR", "color": COLOURS["hr"]},
    "mse": {"label": "SRGAN, trained on MSE alone", "color": COLOURS["srgan"], "linestyle": ":"},
    "adversarial": {"label": "SRGAN, after the adversarial stage", "color": COLOURS["srgan"]},
}


def observer_training(source: Source) -> Figure:
    """A panel for each condition, with the first training of each version's network."""
    rows = [row for row in source.rows if row["observer"] == source.observer("resnet")]
    titles = list(dict.fromkeys(source.title(row["variables"]) for row in rows))
    columns = len(titles) if len(titles) <= COLUMNS else COLUMNS - 1
    figure, grid = panels(-(-len(titles) // columns), columns, size=(2.6, 2.4))
    for row in rows:
        axes, record = (
            grid.flat[titles.index(title := source.title(row["variables"]))],
            read_record(source.folder(row, "observer")),
        )
        curve = pd.DataFrame(record["curves"])
        curve = curve[curve["phase"] == f"{record['network']['blocks']} blocks"]
        if not record["start"] and len(curve) > 2:  # before its first step it guesses, which would set the scale
            curve = curve[1:]
        aucs, label = 1 - curve["validation_error"], "Validation AUC"
        if record["start"]:  # it gains far less than the versions differ
            aucs, label = aucs - aucs.iloc[0], "Gain in validation AUC"
        style = version_label(row["images"], source.versions)
        axes.plot(curve["step"], aucs, **style)
        axes.plot(curve["step"][curve["kept"]], aucs[curve["kept"]], "o", color=style["color"], markersize=4)
        axes.set(title=title.replace(", ", "\n"), xlabel="Step", ylabel=label)
    for axes in grid.flat[len(titles) :]:
        axes.set_axis_off()
    add_legend(figure)
    return figure


def adversarial_spectrum(source: Source) -> Figure:
    """A line for each condition's network, since no two trainings of a GAN end alike."""
    figure, ((power, gain),) = panels(1, 2, size=(3.8, 3))
    folders = dict.fromkeys(source.folder(row, "restorer") for row in source.rows if "restorer" in row["steps"])
    for recorded in filter(None, (read_record(folder).get("spectra") for folder in folders)):
        spectra = {stage: np.array(values) for stage, values in recorded.items()}
        for stage, style in STAGES.items():
            power.plot(*spectra[stage].T, linewidth=1, **style)
        frequencies, before = spectra["mse"].T
        gain.plot(frequencies, spectra["adversarial"][:, 1] / before, color=COLOURS["srgan"], linewidth=1)
    gain.axhline(1, color="0.7", linewidth=0.6)
    power.set(yscale="log", xlabel="Frequency (cycles per pixel)", ylabel="Power (grey² pixel²)")
    gain.set(yscale="log", xlabel="Frequency (cycles per pixel)", ylabel="Power after over power before")
    add_legend(figure)
    return figure
