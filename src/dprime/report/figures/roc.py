"""Empirical ROC curves."""

from collections.abc import Mapping
from pathlib import Path

from dprime.core.figure_style import COLOURS, MORE_COLOURS, check_picture_name, panels
from dprime.io.score_tables import ScoreSet
from dprime.statistics.roc import Roc, operating_points


def plot_roc(path: Path, sets: Mapping[str, ScoreSet], curves: Mapping[str, Roc]) -> None:
    check_picture_name(path)
    figure, ((axes,),) = panels(1, 1, size=(3.8, 4))
    colours, lines, names = [*COLOURS.values(), *MORE_COLOURS][1:], [], []
    axes.plot([0, 1], [0, 1], ":", color="0.6")
    for index, (name, curve) in enumerate(curves.items()):
        dashes = ("-", "--", "-.")[index // len(colours) % 3]
        lines += axes.plot(
            *operating_points(sets[name].labels, sets[name].scores),
            dashes,
            color=colours[index % len(colours)],
            clip_on=False,
        )
        names.append(f"{name}: {curve.auc:.3f} ({curve.auc_low:.3f} to {curve.auc_high:.3f})".replace("$", r"\$"))
    axes.set(xlabel="False positive fraction", ylabel="True positive fraction", xlim=(0, 1), ylim=(0, 1), aspect=1)
    place = {"loc": "lower right"} if len(lines) < 5 else {"loc": "upper left", "bbox_to_anchor": (1.02, 1)}
    legend = axes.legend(lines, [""] * len(lines), title="AUC (95% interval)", frameon=False, **place)
    legend.set_in_layout(False)
    for text, name in zip(legend.get_texts(), names, strict=True):  # a legend would drop a label that starts with _
        text.set_text(name)
    figure.savefig(path, dpi=200, bbox_inches="tight", bbox_extra_artists=[legend, axes.xaxis.label, axes.yaxis.label])
