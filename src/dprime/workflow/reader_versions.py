"""The versions of a study's test set, from a finished run."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from dprime.core.messages import not_among
from dprime.errors import DprimeError
from dprime.humans.sources import Source
from dprime.io.records import Settings
from dprime.workflow.chain import describe
from dprime.workflow.jobs.reader_images import open_source
from dprime.workflow.layout import is_written
from dprime.workflow.plan import Plan
from dprime.workflow.readings import versions_of
from dprime.workflow.steps import Step


def chosen_versions(
    plan: Plan, study: str, images: Sequence[str], where: Mapping[str, str]
) -> tuple[Settings, list[tuple[Settings, Step]]]:
    """The variables that set their task apart, and the versions of that one task."""
    versions = versions_of(plan.studies[study].tables)
    names = dict.fromkeys(about["images"] for about, _ in versions)
    for name in images:
        if name not in names:
            raise DprimeError(not_among("--images", name, names))
    for key, value in where.items():
        values = dict.fromkeys(str(about["variables"][key]) for about, _ in versions if key in about["variables"])
        if not values:
            raise DprimeError(f"The images of {study} have no variable {key!r}.")
        if value not in values:
            raise DprimeError(not_among(key, value, values))

    tasks = defaultdict(list)
    for about, step in versions:
        fits = all(str(about["variables"].get(key, value)) == value for key, value in where.items())
        if fits and about["images"] in (images or names.keys() - {"lr_wide"}):  # its size would give it away
            tasks[about["task"]].append((about, step))
    if not tasks:
        raise DprimeError(f"No version of {study} fits all of --where and --images.")
    shared = [
        {
            key: value
            for key, value in each[0][0]["variables"].items()
            if all(about["variables"].get(key) == value for about, _ in each)
        }
        for each in tasks.values()
    ]
    if len(tasks) > 1:
        choices = [" ".join(f"--where {key}={value}" for key, value in each.items()) for each in shared]
        if len({*choices}) < len(choices):
            raise DprimeError("These versions differ in size, so readers would tell them apart. Leave one out.")
        raise DprimeError(f"Readers have one task at a time, and {study} has several. Add one of: {'; '.join(choices)}")
    named = []
    for about, step in tasks.popitem()[1]:
        differing = {key: value for key, value in about["variables"].items() if key not in shared[0]}
        named.append((about | {"name": describe(about["images"], differing)}, step))
    return shared[0], named


def open_version(plan: Plan, about: Settings, step: Step) -> Source:
    def folder(before: Step | list[Step]) -> Any:
        if isinstance(before, list):
            return [folder(each) for each in before]
        if not is_written(path := plan.folder(before)):
            raise DprimeError(
                f"{plan.results} lacks the images ({before.title}). First do 'dprime run' with the same settings."
            )
        return Path(path)

    source = open_source(**step.settings, **{key: folder(before) for key, before in step.inputs.items()})
    if not source.is_as_scored():
        raise DprimeError(
            f"The {about['name']} images come out otherwise here than in the run, as they do on another kind of "
            "device. Do 'dprime read --prepare' where the run was, and copy its folder here; or run again here."
        )
    return source
