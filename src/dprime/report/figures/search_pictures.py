"""Stimuli, templates and response maps of a search study."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter

from dprime.core.figure_style import colour, panels, show
from dprime.core.words import name_of
from dprime.io.records import Settings, read_record
from dprime.io.store import Store
from dprime.report.figures.source import Source

OUTCOMES = {"hit": "Hit: says yes", "miss": "Miss: says no", "false alarm": "False alarm: says yes"}


def _label(source: Source, row: Settings) -> str:
    parts = [source.title(row["image_variables"]), name_of(row["images"]) if len(source.versions) > 1 else ""]
    return ", ".join(filter(None, parts))


def _versions(source: Source) -> dict[str, list[Settings]]:
    groups: dict[str, list[Settings]] = {}
    for row in source.rows:
        groups.setdefault(_label(source, row), []).append(row)
    return groups


def _is_breast(source: Source) -> bool:
    return source.settings["task"]["task"]["background"]["kind"] in ("breast_phantom", "label_volume", "slices")


def _is_phantom(source: Source) -> bool:
    """Our phantom's slices are tall, and need taller panels."""
    return source.settings["task"]["task"]["background"]["kind"] == "breast_phantom"


def _show_field(axes: Axes, image: NDArray[Any], source: Source) -> None:
    """A breast is shown in a window on its own grey levels, and without the empty air beyond it."""
    low, high = np.quantile(image, [0.002, 0.999])
    inside = image > low + 0.3 * (high - low) if _is_breast(source) else np.ones(image.shape, bool)
    darkest = np.quantile(image[inside], 0.05)
    show(axes, image, vmin=max(low, darkest - 0.3 * (high - darkest)), vmax=high)
    filled = np.argwhere(inside)
    (top, left), (bottom, right) = np.quantile(filled, [0, 1], axis=0) + np.array([[-16], [16]])
    axes.set(
        xlim=(max(left, 0) - 0.5, min(right, image.shape[1]) - 0.5),
        ylim=(min(bottom, len(image)) - 0.5, max(top, 0) - 0.5),
    )


def _circle(axes: Axes, location: NDArray[Any], radius: float) -> None:
    axes.add_patch(
        Circle(
            (location[1], location[0]),
            1.3 * radius + 0.03 * np.ptp(axes.get_ylim()),
            fill=False,
            color="#56E0FF",
            linewidth=1,
        )
    )


def _about(image: NDArray[Any], centre: Any, radius: int) -> NDArray[Any]:
    return np.pad(image, radius, constant_values=np.nan)[
        centre[0] : centre[0] + 2 * radius + 1, centre[1] : centre[1] + 2 * radius + 1
    ]


def stimuli(source: Source) -> Figure:
    groups = _versions(source)
    figure, grid = panels(len(groups), 4, size=(2.5, 5 if _is_phantom(source) and len(groups) < 3 else 2.4))
    for (whole, enlarged, alone, power), (label, (row, *_)) in zip(grid, groups.items(), strict=True):
        folder = source.folder(row, "images")
        store, record, spectra = Store(folder), read_record(folder), np.load(folder / "spectra.npz")
        image, location = store.read("examples")[0], store.read("example_locations")[0].astype(int)
        radius, signal = int(2 * max(record["radii"]) + 16), spectra["signals"][0]
        _show_field(whole, image, source)
        _circle(whole, location, max(record["radii"]))
        show(enlarged, _about(image, location, radius))
        show(alone, _about(signal, np.array(signal.shape) // 2, radius), signed=True)
        frequencies, powers = np.array(record["ring_power"]).T
        power.loglog(frequencies, powers, color=colour(row["images"], source.versions))
        power.minorticks_off()
        power.set_xticks([0.01, 0.03, 0.1, 0.3], [0.01, 0.03, 0.1, 0.3])
        power.axvspan(*record["band"], color="0.93")
        power.set(xlabel="Cycles per pixel", ylabel="Noise power", box_aspect=1, title=f"β = {record['exponent']:.2f}")
        whole.set(ylabel=label, title="Test case")
        enlarged.set_title("Enlarged")
        alone.set_title("The lesion alone")
    if _is_phantom(source):
        figure.suptitle("Slices of our own phantom, a stand-in for the paper's")
    return figure


def templates(source: Source) -> Figure:
    groups = {
        label: [row for row in rows if "training" not in source.settings["observers"][row["observer"]]]
        for label, rows in _versions(source).items()
    }
    figure, grid = panels(len(groups), max(map(len, groups.values())), size=(2, 2.1))
    for line, (label, rows) in zip(grid, groups.items(), strict=True):
        for axes, row in zip(line, rows, strict=False):
            template = np.load(source.folder(row, "observer") / f"{row['observer']}.npz")["templates"][0]
            radius = int(2.5 * read_record(source.folder(row, "images"))["radii"][0] + 14)
            show(axes, _about(template, np.array(template.shape) // 2, radius), signed=True)
            axes.set_title(name_of(row["observer"]))
        line[0].set_ylabel(label)
    return figure


def responses(source: Source) -> Figure:
    """Of the last version, which is the restored one where there is one."""
    groups = {label: rows for label, rows in _versions(source).items() if rows[0]["images"] == source.versions[-1]}
    figure, grid = panels(
        max(map(len, groups.values())), len(OUTCOMES) * len(groups), size=(1.6, 3.5 if _is_phantom(source) else 1.6)
    )
    for axes in grid.flat:
        axes.set(xticks=[], yticks=[], frame_on=False)
    for block, (label, rows) in zip(np.split(grid, len(groups), 1), groups.items(), strict=True):
        for line, row in zip(block, rows, strict=False):
            arrays, radius = (
                np.load(source.folder(row, "scores") / "maps.npz"),
                max(read_record(source.folder(row, "images"))["radii"]),
            )
            maps = [arrays[name] for name in arrays if name.endswith(".map")]
            for axes, outcome in zip(line, OUTCOMES, strict=True):
                if f"{outcome}.image" not in arrays:
                    axes.text(0.5, 0.5, "none", ha="center", color="0.5", transform=axes.transAxes)
                    continue
                _show_field(axes, arrays[f"{outcome}.image"], source)
                _overlay(axes, arrays[f"{outcome}.map"], maps)
                if outcome != "miss":  # an observer that says no points nowhere
                    peak = arrays[f"{outcome}.peak"][::-1]
                    axes.plot(*peak, "+", color="#39FF14", markersize=8, scalex=False, scaley=False)
                if len(lesion := arrays[f"{outcome}.lesion"]):
                    _circle(axes, lesion, radius)
        for axes, outcome in zip(block[0], OUTCOMES, strict=True):
            axes.set_title(f"{label}\n{OUTCOMES[outcome]}", fontsize="small")
    for axes, row in zip(grid[:, 0], next(iter(groups.values())), strict=False):
        axes.set_ylabel(name_of(row["observer"]))
    return figure


def _overlay(axes: Axes, evidence: NDArray[Any], maps: list[NDArray[Any]]) -> None:
    """The strongest 3% of the evidence in all these `maps`, widened so that single pixels of a large map still show."""
    searched = np.concatenate([each[np.isfinite(each)] for each in maps])
    floor, limits = np.quantile(searched, 0.97), (axes.get_xlim(), axes.get_ylim())
    widened = maximum_filter(evidence, 1 + max(evidence.shape) // 250 * 2)
    strength = np.clip((widened - floor) / max(searched.max() - floor, 1e-9), 0, 1)
    axes.imshow(strength, cmap="autumn", vmin=0, vmax=1, alpha=0.9 * strength**1.5)
    axes.set(xlim=limits[0], ylim=limits[1])
