"""The signal-absent cases that a restorer makes look most like signal-present ones."""

import numpy as np
from matplotlib.figure import Figure
from scipy.ndimage import gaussian_filter

from dprime.core.chunks import CHUNK
from dprime.core.figure_style import colour, panels, show
from dprime.core.words import name_of
from dprime.io.store import Store
from dprime.report.figures.source import Source
from dprime.report.tables.false_alarms import Reading, read_readings

MOST_COLUMNS = 12


def worst_cases(source: Source) -> Figure:
    """For each restored version, the case of highest score among those that are rightly called absent on hr."""
    readings = list(read_readings(source.settings, list(source.folders.values())))
    readings = [each for each in readings if each.row["observer"] == readings[0].row["observer"]]
    restored = [each for each in readings if "restorer" in each.row["steps"]][:MOST_COLUMNS]
    figure, grid = panels(3, len(restored), size=(1.65, 1.8))
    for column, reading in zip(grid.T, restored, strict=True):
        hr, lr = (reading.partner(readings, images) for images in ("hr", "lr"))
        assert hr and lr
        case = int(
            np.where((hr.scores.label == 0) & (hr.scores.score <= hr.threshold), reading.scores.score, -np.inf).argmax()
        )
        for axes, each in zip(column, (hr, lr, reading), strict=True):
            show(axes, _detail(source, each, case))
            excess = (each.scores.score[case] - hr.threshold) / hr.scores.of_class(0).score.std()
            images = each.row["images"]
            axes.set_xlabel(
                f"{name_of(images)}: {excess:+.1f}".replace("-", "−"), color=colour(images, source.versions)
            )
        column[0].set_title(source.title(reading.row["image_variables"]), fontsize="small")
    return figure


def _detail(source: Source, reading: Reading, case: int) -> np.ndarray:
    store = Store(source.folder(reading.row, "images"))
    is_twin, case = divmod(case, store.count("test"))
    crop = store.read("test_twins" if is_twin else "test", case // CHUNK)[case % CHUNK]
    detail, margin = crop - gaussian_filter(crop, 2), len(crop) // 6
    return detail[margin:-margin, margin:-margin]
