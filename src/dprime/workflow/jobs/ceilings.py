"""Compute, or sample, the ideal observer of one measurement."""

from pathlib import Path

from dprime.evaluation.ceiling import IDEAL, read_ideal
from dprime.evaluation.tested import Tested, save_tested
from dprime.io.records import write_record
from dprime.observers.ideal import Ideal
from dprime.simulation.settings import Simulation
from dprime.statistics.summary import placements_of
from dprime.workflow.jobs.inputs import open_version


def compute_ceiling(
    output: Path,
    *,
    simulation: Simulation,
    observer: Ideal,
    test_images: int = 0,
    twins: bool = False,
    is_required: bool = False,
) -> None:
    """A closed form needs no test images."""
    size = simulation.task.background.size
    images = open_version({"test": test_images}, simulation=simulation, resolution="lr", crop=size, twins=twins)
    record, scores = read_ideal(observer, images, is_required=is_required)
    write_record(output, record)
    if scores:
        save_tested(output, {IDEAL: Tested(scores, placements_of(scores))})
