"""Pictures of a task's parts, computed on the spot from its settings."""

import torch
from matplotlib.figure import Figure

from dprime.core.figure_style import panels, show
from dprime.core.geometry import central
from dprime.core.task import Task
from dprime.objects.kinds import BACKGROUNDS
from dprime.objects.rayleigh import RayleighSignal
from dprime.observers.gabor import gabor_channels
from dprime.report.figures.source import Source
from dprime.simulation.settings import Simulation
from dprime.simulation.simulator import Simulator
from dprime.systems.kinds import SYSTEMS

CLASSES = ("Two points (class 0)", "Line (class 1)")


def rayleigh_task(source: Source) -> Figure:
    length = next(iter(source.each_version().values()))["variables"]["signal_length"]
    settings = source.settings["task"]
    signal = RayleighSignal(**settings["task"]["signal"] | {"length": length})
    task = Task(BACKGROUNDS.parse(settings["task"]["background"]), signal)
    simulator = Simulator(Simulation(task, SYSTEMS.parse(settings["system"]), settings["seed"]), torch.device("cpu"))
    cases = simulator.objects("train", 0, 1, twins=True)
    objects, signals = cases.images, signal.images(simulator.size)
    columns = {
        "Background": objects[:, 0] - signals,
        f"Signal, L = {length}": signals,
        "Their sum": objects[:, 0],
        "LR image": simulator.measure(cases, "lr", "train", 0, size=simulator.size)[:, 0],
    }
    figure, grid = panels(2, 4, size=(2.1, 2.2))
    for column, (title, pictures) in zip(grid.T, columns.items(), strict=True):
        window = signals if pictures is signals else objects
        shown = [
            show(axes, picture, vmin=window.min(), vmax=window.max())
            for axes, picture in zip(column, pictures, strict=True)
        ]
        figure.colorbar(shown[0], ax=column, location="bottom", shrink=0.85, aspect=14, pad=0.02)
        column[0].set_title(title)
    for axes, name in zip(grid[:, 0], CLASSES, strict=True):
        axes.set_ylabel(name)
    return figure


def rayleigh_signals(source: Source) -> Figure:
    lengths = sorted({row["variables"]["signal_length"] for row in source.rows})
    signal, size = source.settings["task"]["task"]["signal"], lengths[-1] // 2 * 2 + 11
    figure, grid = panels(2, len(lengths), size=(1.7, 1.7))
    for column, length in zip(grid.T, lengths, strict=True):
        for axes, picture in zip(
            column, central(RayleighSignal(**signal | {"length": length}).images(2 * size), size), strict=True
        ):
            show(axes, picture, vmin=0, vmax=signal["amplitude"])
        column[0].set_title(f"L = {length}")
    for axes, name in zip(grid[:, 0], CLASSES, strict=True):
        axes.set_ylabel(name)
    return figure


def gabor(source: Source) -> Figure:
    observer, size = source.settings["observers"][source.observer("gabor_cho")], source.settings["task"]["crop"]
    frequencies, orientations = observer["frequencies"], observer["orientations"]
    channels = gabor_channels(size, frequencies=frequencies, orientations=orientations).view(
        len(frequencies), -1, 2, size, size
    )
    figure, grid = panels(1, 2, size=(0.7 * orientations + 0.3, 0.7 * len(frequencies)), sharey=True)
    for phase, axes in enumerate(grid[0]):
        # One mosaic a phase, with a blank pixel between tiles: sixty axes would take seconds to lay out.
        tiles = torch.nn.functional.pad(channels[:, :, phase], (0, 1, 0, 1), value=torch.nan)
        show(axes, tiles.permute(0, 2, 1, 3).flatten(0, 1).flatten(1), signed=True)
        step = 180 * (1 + orientations % 2) / orientations
        axes.set_xticks(
            [(size + 1) * (i + 0.5) for i in range(orientations)], [f"{i * step:g}°" for i in range(orientations)]
        )
        axes.set(title=("Phase 0", "Phase π/2")[phase], xlabel="Orientation")
    axes.set_yticks([(size + 1) * (i + 0.5) for i in range(len(frequencies))], [f"{each:.3g}" for each in frequencies])
    grid[0, 0].set_ylabel("Cycles per pixel")
    return figure
