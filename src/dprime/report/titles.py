"""What the report calls each study, and the question that the whole run asks."""

from collections.abc import Sequence

from dprime.core.words import list_in_words, name_of
from dprime.io.records import Settings
from dprime.report.findings import Findings

TITLES = {
    "signal_length": "Signal length",
    "network_depth": "Network depth",
    "observer_capacity": "Observer capacity",
    "search_noise": "Search in noise",
    "search_breast": "Search in breast slices",
    "search_restored": "Search after super-resolution",
    "ct_dose": "CT dose",
    "mri_acceleration": "MRI acceleration",
    "ideal_observer": "The ideal observer",
    "task_aware": "Training for the task",
    "distribution_shift": "Off the training data",
}
MOST_NAMED = 3  # versions in the question


def title_of(study: Settings) -> str:
    name: str = study["name"]
    return TITLES.get(name, name)


def question(found: Sequence[Findings]) -> str:
    """It names the versions that were judged, if they are few."""
    versions = list(dict.fromkeys(name_of(row["first"]) for each in found for row in each.verdicts))
    if not versions:
        return "How well is the signal detected?"
    if len(versions) > MOST_NAMED:
        return "Does restoration help detection?"
    return f"{'Does' if len(versions) == 1 else 'Do'} {list_in_words(versions)} help detection?"
