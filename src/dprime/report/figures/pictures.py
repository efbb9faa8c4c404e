"""Images and templates from a study's stores."""

import numpy as np
from matplotlib.figure import Figure
from scipy.ndimage import gaussian_filter

from dprime.core.figure_style import colour, panels, show
from dprime.core.words import name_of
from dprime.io.records import read_record
from dprime.io.store import Store
from dprime.report.figures.source import Source


def examples(source: Source) -> Figure:
    # The second test case, which is of class 1.
    wholes = {
        images: Store(source.folder(row, "images")).read("examples")[1] for images, row in source.each_version().items()
    }
    size = len(next(iter(wholes.values())))
    centre = slice(size // 4, -size // 4)
    details = {images: (whole - gaussian_filter(whole, 3))[centre, centre] for images, whole in wholes.items()}
    centres = {images: whole[centre, centre] for images, whole in wholes.items()}
    layers = {"Whole": wholes, "Centre": centres, "Centre, detail": details}
    figure, grid = panels(len(layers), len(wholes), size=(2.2, 2.1))
    for line, (title, pictures) in zip(grid, layers.items(), strict=True):
        values = np.stack(list(pictures.values()))
        shown = [
            show(axes, picture, vmin=values.min(), vmax=values.max())
            for axes, picture in zip(line, values, strict=True)
        ]
        figure.colorbar(shown[0], ax=line, shrink=0.9, aspect=14)
        line[0].set_ylabel(title)
    for axes, images in zip(grid[0], wholes, strict=True):
        axes.set_title(name_of(images), color=colour(images, source.versions))
    if (signal := source.settings["task"]["task"]["signal"])["kind"] == "calcifications":
        figure.suptitle("Real cluster" if signal["file"] else "Generated cluster, a stand-in for the paper's")
    return figure


def signal(source: Source) -> Figure:
    """Twins give the signal without any noise. Without them, the test cases average some of the noise away."""
    cases, signals = {}, {}
    for images, row in source.each_version().items():
        store = Store(source.folder(row, "images"))
        first = store.read("test", 0)
        signs = 2 * (np.arange(len(first)) % 2)[:, None, None] - 1  # the classes alternate
        others = store.read("test_twins", 0) if store.count("test_twins") else -first
        cases[images], signals[images] = first[1], (signs * (first - others)).mean(0)
    figure, grid = panels(2, len(cases), size=(1.9, 1.9))
    low, high = min(each.min() for each in cases.values()), max(each.max() for each in cases.values())
    limit = max(np.abs(each).max() for each in signals.values())
    for (above, below), images in zip(grid.T, cases, strict=True):
        show(above, cases[images], vmin=low, vmax=high)
        show(below, signals[images], signed=True).set_clim(-limit, limit)
        above.set_title(name_of(images), color=colour(images, source.versions))
    for line, label in zip(grid, ("A case with the signal", "The signal alone"), strict=True):
        figure.colorbar(line[0].images[0], ax=line, shrink=0.9, aspect=14)
        line[0].set_ylabel(label)
    figure.suptitle(source.title(row["image_variables"]))
    return figure


def rho_templates(source: Source) -> Figure:
    name = source.observer("regularised_hotelling")
    rows = source.each_version(name)
    figure, grid = panels(len(rows), 6, size=(1.5, 1.6))
    for line, (images, row) in zip(grid, rows.items(), strict=True):
        folder = source.folder(row, "observer")
        record, templates = (
            read_record(folder)["observers"][name],
            np.load(folder / "templates.npz")[f"{name}.templates"],
        )
        spread = np.linspace(0, len(templates) - 1, 5).round().astype(int)
        for axes, index in zip(line, [*spread, record["chosen"]], strict=True):
            show(axes, templates[index].reshape(source.settings["task"]["crop"], -1), signed=True)
            title = f"λ = {record['lambdas'][index]:.0e}"
            axes.set_title(f"chosen: {title}" if axes is line[-1] else title, fontsize="small")
        line[0].set_ylabel(name_of(images), color=colour(images, source.versions))
    figure.suptitle(f"Signal length {row['variables']['signal_length']}")
    return figure
