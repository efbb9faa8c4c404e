"""Diagrams of the networks that ran, from the layers in their records."""

from collections.abc import Mapping, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from dprime.core.figure_style import panels
from dprime.core.words import name_of
from dprime.io.records import read_record
from dprime.report.figures.source import Source

Layers = Sequence[dict[str, Any]]
FILLS = {"weights": "#cfd8ea", "activation": "#f3e6c4", "other": "#e6e6e6", "data": "white"}


def _box(text: str, role: str = "data") -> dict[str, Any]:
    return {"text": text, "role": role, "times": 1}


def _depth(layers: Layers) -> int:
    return max((1 + _depth(layer["block"]) for layer in layers if "block" in layer), default=0)


def _width(layers: Layers) -> int:
    return sum(_width(layer["block"]) + 1 if "block" in layer else 1 for layer in layers)


def _draw(axes: Axes, layers: Layers, x: float = 0) -> float:
    """Boxes from `x` rightward, one unit each. A block has a skip connection over it, into a sum."""
    for layer in layers:
        if "block" in layer:
            start, x = x - 0.5, _draw(axes, layer["block"], x)
            top = 0.62 + 0.2 * _depth(layer["block"])
            start += 0.1 - 0.08 * _depth(layer["block"])
            axes.plot([start, start, x, x], [0, top, top, 0], color="0.35", linewidth=0.8, zorder=1)
            axes.text(
                x, 0, "+", ha="center", va="center", bbox={"boxstyle": "circle,pad=0.1", "fc": "white", "ec": "0.35"}
            )
            notes = [layer.get("note"), f"×{layer['times']}" if layer["times"] != 1 else None]
            axes.text(
                (start + x) / 2, top + 0.02, " ".join(filter(None, notes)), ha="center", va="bottom", fontsize="small"
            )
        else:
            axes.add_patch(
                Rectangle((x - 0.32, -0.55), 0.64, 1.1, facecolor=FILLS[layer["role"]], edgecolor="0.35", linewidth=0.7)
            )
            axes.text(x, 0, layer["text"], rotation=90, ha="center", va="center", fontsize="small")
        x += 1
    return x


def _diagram(networks: Mapping[str, Layers]) -> Figure:
    width = max(map(_width, networks.values()))
    figure, grid = panels(len(networks), 1, size=(max(0.34 * width, 4), 2.6))
    for (axes,), (title, layers) in zip(grid, networks.items(), strict=True):
        end = _draw(axes, layers)
        axes.plot([0, end - 1], [0, 0], color="0.35", linewidth=0.8, zorder=0)
        axes.set(xlim=(-0.6, width - 0.4), ylim=(-0.6, 0.8 + 0.2 * _depth(layers)))
        axes.set_title(title, loc="left")
        axes.set_axis_off()
    return figure


def restorers(source: Source) -> Figure:
    networks = {}
    for images, row in source.each_version().items():
        layers = read_record(source.folder(row, "restorer")).get("architecture") if "restorer" in row["steps"] else None
        if layers:
            networks[name_of(images)] = [_box("LR image"), {"block": layers["network"], "times": 1}, _box("SR image")]
            if "discriminator" in layers:
                networks[f"{name_of(images)}'s discriminator"] = [
                    _box("HR or SR image"),
                    *layers["discriminator"],
                    _box("log odds of HR"),
                ]
    return _diagram(networks)


def observer(source: Source) -> Figure:
    rows = [row for row in source.rows if row["observer"] == source.observer("resnet")]
    records = [read_record(source.folder(row, "observer")) for row in rows]
    network, (*layers, last) = records[0]["network"], records[0]["architecture"]["network"]
    depths = " or ".join(map(str, sorted({record["network"]["blocks"] for record in records})))
    layers = [layer | {"times": depths} if "block" in layer else layer for layer in layers]
    layers += [
        _box("ReLU after each sum", "activation"),
        _box("mean and maximum" if network["head"] == "pooled" else "flatten", "other"),
        last,
    ]
    if start := records[0]["start"]:
        layers = [{"block": layers, "times": 1, "note": f"{name_of(start)} statistic, fixed"}]
    return _diagram(
        {"ResNet observer": [_box(f"image, {network['size']}×{network['size']}"), *layers, _box("log odds of class 1")]}
    )
