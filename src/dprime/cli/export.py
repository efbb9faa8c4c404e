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

    from dprime.restorers.exchange import RestoredElsewhere
    from dprime.simulation.simulator import Simulator
    from dprime.workflow.adjustments import external_restorers
    from dprime.workflow.chain import Chain
    from dprime.workflow.conditions import conditions
    from dprime.workflow.file_studies import is_file_study
    from dprime.workflow.limits import check_limits

    wanted = {}
    for study in config.studies:
        for condition in [] if is_file_study(config, study) else conditions(config, study):
            if condition.images in external_restorers(condition.config, study):
                check_limits(condition)
                chain = Chain(condition, 0)
                wanted[chain.exchange.folder] = chain
    if not wanted:
        raise DprimeError("No study in 'studies' has a restorer of the kind 'external' among its images.")
    for folder, chain in wanted.items():
        simulator, parts = Simulator(chain.simulation, torch.device("cpu")), chain.exchange.parts
        for name in ("lr", "restored"):
            (folder / name).mkdir(parents=True, exist_ok=True)
        for name, images in track(
            simulator.exported(parts, chain.exchange.scale), "Exporting", len(parts), transient=True
        ):
            RestoredElsewhere(chain.exchange).write(name, images)
        print(
            f"{folder / 'lr'}: {sum(part[3] for part in parts):,} images in {len(parts)} files. Save each file's "
            f"restored images, {simulator.size} x {simulator.size} pixels and in the same order, under the same name "
            f"in {folder / 'restored'}."
        )
    print("Then: dprime run")
