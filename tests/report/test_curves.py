from itertools import pairwise, product

import pandas as pd
import pytest

from dprime.evaluation.curve_plots import plot_curves
from dprime.io.result_tables import write_table
from dprime.report.figures.curves import auc_by_training_set
from dprime.report.figures.source import Source

GRID = list(product((2, 8), (1000, 5000)))


@pytest.mark.parametrize(("conditions", "drawn"), [(GRID, [0.8, 0.8]), ([(2, 1000), (2, 5000), (8, 5000)], [0.7, 0.7])])
def test_training_sets_are_compared_at_depths_that_all_of_them_have(tmp_path, conditions, drawn):
    rows, settings = [], {"rows": [], "margin": 0.05}
    for blocks, images in conditions:
        named, variables = {"images": "lr", "observer": "resnet"}, {"blocks": blocks, "training_images": images}
        is_best, auc = blocks == 8 or (8, images) not in conditions, 0.8 if blocks == 8 else 0.7
        rows.append(named | variables | {"auc": auc, "auc_low": 0.6, "auc_high": 0.9, "best_depth": is_best})
        settings["rows"].append(named | {"repeat": 0, "variables": variables})
    write_table(tmp_path / "detection.csv", [row | {"learned": True} for row in rows])
    figure = auc_by_training_set(Source(settings, [tmp_path]))
    assert figure.axes[0].lines[0].get_ydata().tolist() == drawn


def test_labels_do_not_run_into_each_other_or_off_the_figure():
    steps, versions = [1, 1.25, 1.5, 2, 3, 4, 6], [f"a long name, number {number}" for number in range(6)]
    rows = pd.DataFrame(product(versions, ["cho", "npw"], steps), columns=["images", "observer", "acceleration"])
    figure = plot_curves(rows.assign(dprime=1, dprime_low=0, dprime_high=2, learned=True), "acceleration", "")
    figure.draw_without_rendering()
    boxes = [label.get_window_extent() for label in figure.axes[0].get_xticklabels() if label.get_text()]
    assert len(boxes) >= 5 and all(left.x1 < right.x0 for left, right in pairwise(boxes))
    assert figure.legends[0].get_window_extent().width < figure.bbox.width
