"""`dprime export`: the lr images, for a restorer that runs elsewhere."""

from typing import TYPE_CHECKING

import typer

from dprime.cli.settings import configured
from dprime.errors import DprimeError

if TYPE_CHECKING:
    from dprime.workflow.config.schema import Config


def export(context: typer.Context) -> None:
    """Write the lr images that `external` restorers must restore. Takes --config and --configfile, as `run` does."""
    export_images(configured(context.args))


def export_images(config: "Config") -> None:
    import torch
    from rich.progress import track

    from dprime.core.registry import build
    from dprime.simulation.simulator import Task
    from dprime.workflow.adjustments import external_restorers
    from dprime.workflow.chain import Chain
    from dprime.workflow.conditions import conditions
    from dprime.workflow.limits import check_limits

    wanted = {}
    for study in config.studies:
        for condition in conditions(config, study):
            if condition.images in external_restorers(condition.settings, study):
                check_limits(condition)
                chain = Chain(condition, 0)
                wanted[chain.exchange["folder"]] = chain
    if not wanted:
        raise DprimeError("No study in 'studies' has a restorer of the kind 'external' among its images.")
    for chain in wanted.values():
        restorer, task = build(chain.exchange), Task(chain.task, torch.device("cpu"))
        for folder in ("lr", "restored"):
            (restorer.folder / folder).mkdir(parents=True, exist_ok=True)
        for name, images in track(restorer.given(task), "Exporting", len(restorer.parts), transient=True):
            restorer.write(name, images)
        print(
            f"{restorer.folder / 'lr'}: {sum(part[3] for part in restorer.parts):,} images in {len(restorer.parts)} "
            f"files. Save each file's restored images, {task.size} x {task.size} pixels and in the same order, under "
            f"the same name in {restorer.folder / 'restored'}."
        )
    print("Then: dprime run")
