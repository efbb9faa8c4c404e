"""One look for all figures, and one colour for each version of the images."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from numpy.typing import ArrayLike

from dprime.core.words import name_of
from dprime.errors import DprimeError

# Okabe and Ito's colours, which readers with any colour vision can tell apart; markers do it in print.
COLOURS = {"hr": "#333333", "lr": "#0072B2", "srcnn": "#D55E00", "srgan": "#009E73"}
MORE_COLOURS = ("#CC79A7", "#E69F00", "#56B4E9", "#882255", "#999933")
UNLEARNED = "has not learned"
CEILING: dict[str, Any] = {"label": "Ideal observer", "color": "black", "linewidth": 1.2, "linestyle": (0, (6, 2))}
MARKERS = {"hr": "s", "lr": "o", "srcnn": "^", "srgan": "D"}
LEGEND_KEY, LEGEND_LETTER = 0.65, 0.07  # widths in inches


def colour(images: str, versions: Sequence[str]) -> str:
    """Other versions take colours in turn. In a study without lr, they start with those of it and of our networks."""
    if images in COLOURS:
        return COLOURS[images]
    free = [COLOURS[name] for name in ("lr", "srcnn", "srgan") if name not in versions and "lr" not in versions]
    palette, others = [*free, *MORE_COLOURS], [each for each in versions if each not in COLOURS]
    return palette[others.index(images) % len(palette)]


def line_style(images: str, versions: Sequence[str]) -> dict[str, Any]:
    """A marker and dashes of its own, so that no two versions look alike in print either."""
    place = versions.index(images)
    return {"marker": "os^Dv<>"[place % 7], "linestyle": ("-", "--", ":", "-.", (0, (5, 1, 1, 1, 1, 1)))[place % 5]}


def panels(rows: int, columns: int, *, size: tuple[float, float] = (3.3, 3.1), **sharing: Any) -> tuple[Figure, Any]:
    """A figure and its grid of axes, each of `size` inches."""
    sns.set_theme(
        context="paper",
        style="ticks",
        font_scale=1.1,
        rc={"pdf.fonttype": 42, "axes.spines.top": False, "axes.spines.right": False},
    )
    figure = Figure(figsize=(size[0] * columns + 0.5, size[1] * rows + 0.3), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **sharing)


def mark_unlearned(axes: Axes, x: object, y: object, learned: Any) -> None:
    if (unlearned := ~learned.to_numpy(bool)).any():
        points = np.asarray(x)[unlearned], np.asarray(y)[unlearned]
        axes.plot(*points, "x", color="crimson", markersize=11, markeredgewidth=1.5, label=UNLEARNED)


def ceilings(rows: Any, measure: str, by: str) -> Any:
    """The ideal observer's `auc` or `dprime` for each value of a column, from those rows of a table that have one."""
    column = f"ceiling_{measure}"
    rows = rows.reindex(columns=[by, column, "efficiency"]).dropna(subset="efficiency")
    return rows.groupby(by)[column].first()


def add_legend(figure: Figure) -> None:
    entries = {
        label: handle for axes in figure.axes for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    entries = dict(sorted(entries.items(), key=lambda entry: entry[0] == UNLEARNED))
    inches = sum(LEGEND_KEY + LEGEND_LETTER * len(label) for label in entries)
    lines = max(1, math.ceil(inches / figure.get_figwidth()))
    legend = figure.legend(
        entries.values(),
        entries.keys(),
        loc="outside upper center",
        ncols=math.ceil(len(entries) / lines),
        frameon=False,
    )
    for text in legend.get_texts():  # a user's names stay text
        text.set_parse_math(False)


def show(axes: Axes, image: ArrayLike, *, signed: bool = False, **scale: Any) -> AxesImage:
    """An image, pixel for pixel. A `signed` one is red above zero and blue below."""
    if signed:
        limit = np.nanmax(np.abs(np.asarray(image)))
        scale = {"vmin": -limit, "vmax": limit}
    axes.set(xticks=[], yticks=[])
    axes.spines[:].set(visible=True, color="0.7", linewidth=0.5)
    return axes.imshow(image, cmap="RdBu_r" if signed else "gray", interpolation="none", **scale)


def version_label(images: str, versions: Sequence[str]) -> dict[str, Any]:
    return {"label": name_of(images), "color": colour(images, versions)}


def check_picture_name(path: Path) -> None:
    if path.suffix[1:].lower() not in FigureCanvasBase.get_supported_filetypes():
        raise DprimeError(f"The plot's name must end in .png, .pdf or .svg, unlike {path}.")


def save(figure: Figure, folder: Path, name: str) -> None:
    figure.savefig(folder / f"{name}.png", dpi=160, bbox_inches="tight")
    figure.set_layout_engine("none")  # laid out already
    figure.savefig(folder / f"{name}.pdf", bbox_inches="tight", metadata={"CreationDate": None})
