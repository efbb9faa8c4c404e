"""`dprime plan` and `dprime clean`: what a run would cost, and what it no longer needs."""

import os
import shutil
from collections import defaultdict
from pathlib import Path
from typing import Annotated

import typer

from dprime.commands.settings import plan_of
from dprime.progress import duration, size


def plan(context: typer.Context) -> None:
    """Show the jobs, disk space and time that a run would take. Takes --config and --configfile, as `run` does."""
    from dprime.plan.costs import JOB_SECONDS, disk_bytes, seconds
    from dprime.work.run import bytes_in, check_disk, finished_steps, free_bytes, unused_paths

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
    if unused := bytes_in(unused_paths(planned)):
        print(f"Other settings have left {size(unused)}, which `dprime clean` would delete.")
    check_disk(planned, steps)


def clean(context: typer.Context, yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False) -> None:
    """Delete the work that the settings in force do not use. Takes --config and --configfile, as `run` does."""
    from dprime.work.run import alone, bytes_in, unused_paths

    planned = plan_of(context.args)
    if not Path(planned.work).exists():
        return print(f"There is nothing in {planned.work}.")
    with alone(planned):
        if not (unused := unused_paths(planned)):
            return print(f"The settings in force use all of {planned.work}.")
        steps = sum(path.is_dir() and path.parents[1].name == "steps" for path in unused)
        print(f"Studies in force: {', '.join(planned.studies)}.")
        print(f"They do not use {size(bytes_in(unused))} of {planned.results}, with {steps} computed step(s).")
        if yes or typer.confirm("Delete that?", abort=True):
            for path in sorted(unused, key=Path.is_dir):  # seals go before their folders
                shutil.rmtree(path) if path.is_dir() else path.unlink()
            print("Deleted.")
