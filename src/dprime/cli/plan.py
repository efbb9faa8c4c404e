"""`dprime plan` and `dprime clean`: what a run would cost, and what it no longer needs."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from dprime.cli.settings import plan_of
from dprime.core.progress import size


def plan(context: typer.Context) -> None:
    """Show the jobs and disk space that a run would take, and the images and time of any model of yours.

    Takes --config and --configfile, as `run` does.
    """
    from dprime.workflow.disk import disk_bytes
    from dprime.workflow.model_cost import cost_of_models
    from dprime.workflow.run import check_disk, earlier_work, free_bytes, unfinished_steps, unused_bytes

    planned = plan_of(context.args)
    steps = unfinished_steps(planned)
    line = "{:<19}{:>6}{:>7}{:>11}".format
    print(f"Preset {planned.config.preset}: {', '.join(planned.studies)}\n")
    print(line("Stage", "Jobs", "Kept", "Disk"))
    for stage, count in Counter(step.stage for step in planned.steps.values()).items():
        due = [step for step in steps if step.stage == stage]
        print(line(stage.replace("_", " "), len(due), count - len(due), size(sum(map(disk_bytes, due)))))
    print(line("total", len(steps), len(planned.steps) - len(steps), size(sum(map(disk_bytes, steps)))), end="\n\n")
    for sentence in cost_of_models(planned, steps):
        print(sentence)
    if notice := earlier_work(planned):
        print(notice)
    print(f"Free disk: {size(free_bytes(planned))}.")
    if unused := unused_bytes(planned):
        print(f"Other settings have left {size(unused)}, which `dprime clean` would delete.")
    check_disk(planned, steps)


def clean(context: typer.Context, yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False) -> None:
    """List, and then delete, the work that neither the settings in force nor the report on show use.

    Takes --config and --configfile, as `run` does.
    """
    from dprime.workflow.run import alone, earlier_work, unused
    from dprime.workflow.unused import delete, shown_work, size_of

    planned = plan_of(context.args)
    if not Path(planned.work).exists():
        return print(f"There is nothing in {planned.work}.")
    if notice := earlier_work(planned):
        print(notice)
    with alone(planned):
        if shown_work(Path(planned.results)) is None:
            return print(
                f"An older dprime made the results in {planned.results}, and did not list the work behind them. All of "
                "it is kept until a run has replaced them."
            )
        if not (places := unused(planned)):
            return print(f"The settings in force and the results on show use all that dprime has in {planned.work}.")
        print(f"Neither the studies in force ({', '.join(planned.studies)}) nor the results on show use:")
        for place, files in places.items():
            print(f"  {place}: {len(files):,} file(s), {size(size_of(files))}")
        if yes or typer.confirm(f"Delete those {size(sum(map(size_of, places.values())))}?", abort=True):
            delete(places)
            print("Deleted.")
