"""Pictures of a user's own regions."""

import numpy as np
from matplotlib.figure import Figure
from scipy.ndimage import gaussian_filter

from dprime.core.figure_style import colour, panels, show
from dprime.core.words import name_of
from dprime.evaluation.plots import outline_signal
from dprime.report.figures.source import Source

MOST_REGIONS = 8


def regions(source: Source) -> Figure:
    (folder,) = source.folders.values()
    names = list(dict.fromkeys(row["variables"]["region"] for row in source.rows))[:MOST_REGIONS]
    count = len(source.versions)
    figure, grid = panels(len(names), 3 * count, size=(1.35, 1.4))
    with np.load(folder / "pictures.npz") as pictures:
        for line, region in zip(grid, names, strict=True):
            found = [pictures[f"{region}.{version}"] for version in source.versions]
            for each in found:
                each[2] = gaussian_filter(each[2], min(each[2].shape) / 24)
            for columns, kinds in ((line[: 2 * count], (0, 1)), (line[2 * count :], (2,))):
                images = [each[kind] for kind in kinds for each in found]
                low, high = np.percentile(np.concatenate([image.ravel() for image in images]), [0.1, 99.9])
                shown = [show(axes, image, vmin=low, vmax=high) for axes, image in zip(columns, images, strict=True)]
                figure.colorbar(shown[0], ax=columns, shrink=0.8, aspect=12, pad=0.02)
            for axes, each in zip(line[2 * count :], found, strict=True):
                outline_signal(axes, each[3])
            line[0].set_ylabel(region)
    titles = [(kind, version) for kind in ("Absent", "Present", "Difference") for version in source.versions]
    for axes, (kind, version) in zip(grid[0], titles, strict=True):
        axes.set_title(f"{kind}\n{name_of(version)}", color=colour(version, source.versions), fontsize="medium")
    return figure
