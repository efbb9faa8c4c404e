"""`dprime plan` and `dprime clean`: what a run would cost, and what it no longer needs."""

import os
from collections import defaultdict
from pathlib import Path
from typing import Annotated

import typer

from dprime.cli.settings import plan_of
from dprime.core.progress import duration, size


def plan(context: typer.Context) -> None:
    """Show the jobs, disk space and time that a run would take. Takes --config and --configfile, as `run` does."""
    from dprime.workflow.costs import JOB_SECONDS, disk_bytes, seconds
    from dprime.workflow.run import check_disk, finished_steps, free_bytes, unused_bytes

    planned = plan_of(context.args)
    finished = finished_steps(planned)
    rows: dict[str, list[float]] = defaultdict(lambda: [0] * 6)
    for job in planned.jobs.values():
        steps = [step for step in job.steps if step.name not in finished]
        row = [bool(steps), len(steps), len(job.steps) - len(steps), sum(map(disk_bytes, steps))]
        times = [
            JOB_SECONDS * bool(steps) + sum(seconds(step, gpu=gpu) or 0 for step in steps) for gpu in (False, True)
        ]
        for stage in (job.stage, "total"):
            rows[stage] = [sum(pair) for pair in zip(rows[stage], [*row, *times], strict=True)]
    rows["total"] = total = rows.pop("total")

    line = "{:<19}{:>6}{:>7}{:>7}{:>11}{:>11}{:>11}".format
    print(f"Preset {planned.config.preset}: {', '.join(planned.studies)}\n")
    print(line("Stage", "Jobs", "Steps", "Kept", "Disk", "One core", "One H100"))
    for stage, (*counts, disk, core, card) in rows.items():
        print(line(stage.replace("_", " "), *counts, size(disk), duration(core), duration(card)))
    cores = os.cpu_count() or 1
    print(f"\nOn this machine's {cores} cores, without a GPU: about {duration(total[4] / cores)}.")
    print("Times are rough, the GPU's most of all, and assume that no training stops early.")
    steps = [step for step in planned.order if step.name not in finished]
    if unknown := [step for step in steps if seconds(step, gpu=False) is None]:
        print(f"They leave out {len(unknown)} step(s) whose cost is not known, such as '{unknown[0].title}'.")
    print(f"Free disk: {size(free_bytes(planned))}.")
    if unused := unused_bytes(planned):
        print(f"Other settings have left {size(unused)}, which `dprime clean` would delete.")
    check_disk(planned, steps)


def clean(context: typer.Context, yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False) -> None:
    """List, and then delete, the work that neither the settings in force nor the report on show use.

    Takes --config and --configfile, as `run` does.
    """
    from dprime.workflow.run import alone, unused
    from dprime.workflow.unused import delete, shown_work, size_of

    planned = plan_of(context.args)
    if not Path(planned.work).exists():
        return print(f"There is nothing in {planned.work}.")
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
