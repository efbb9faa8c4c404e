"""Which cases are read, and in what order by each reader."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from dprime.humans.study import Case, ReaderStudy


class Showing(NamedTuple):
    session: int  # 0 is practice
    version: int
    cases: list[int]  # from left to right


def shuffled[Item](items: Iterable[Item], *seed: object) -> list[Item]:
    """By hashes, so that no library's release can change it."""
    keyed = ((hashlib.sha256(repr((seed, place)).encode()).digest(), item) for place, item in enumerate(items))
    return [item for _, item in sorted(keyed, key=lambda pair: pair[0])]


def paired(cases: Sequence[Case]) -> list[tuple[Case, Case, int]]:
    """An absent case, a present one, and their cluster.

    The two must be independent for the proportion correct to be the AUC. So groups are coupled, and a couple,
    whose pairs all cross from one of its groups to the other, is a cluster. Cases left over are not read.
    """
    groups: dict[int, tuple[list[Case], list[Case]]] = defaultdict(lambda: ([], []))
    for case in cases:
        groups[case.group][case.label].append(case)
    ranked = sorted(groups.values(), key=lambda group: len(group[1]) - len(group[0]))
    return [
        (absent, present, couple)
        for couple in range(len(ranked) // 2)
        for one, other in ((ranked[couple], ranked[~couple]), (ranked[~couple], ranked[couple]))
        for absent, present in zip(one[0], other[1], strict=False)
    ]


def reading_order(study: ReaderStudy, reader: int) -> list[Showing]:
    """Practice, and then a session for each version. `reader` counts from 0.

    A session has every case once, and versions and classes in equal shares. Over sessions, and over readers
    within a session, a case takes the versions in turn: a Latin square.
    """
    seed, count = study.record["seed"], len(study.versions)
    order = []
    for session in range(count + 1):
        trials = study.trials if session else study.record["practice"]
        dealt = sorted(shuffled(trials, seed, "versions"), key=lambda trial: study.cases[trial[0]].label)
        showings = []
        for version in range(count):
            of_version = shuffled(dealt[(version + session + reader) % count :: count], seed, reader, session, version)
            first_side = shuffled((1, -1), seed, "sides", reader, session, version)[0]
            showings += [
                Showing(session, version, trial[:: first_side * (-1) ** i]) for i, trial in enumerate(of_version)
            ]
        order += shuffled(showings, seed, reader, session)
    return order
