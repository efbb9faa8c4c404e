"""An observer's performance on one version of a user's images."""

import math
from dataclasses import dataclass, replace

import numpy as np

from dprime.errors import DprimeError
from dprime.evaluation.cases import Cases, stream
from dprime.evaluation.regions import Window
from dprime.evaluation.survey import Respond, class_sums, survey
from dprime.io.records import Settings
from dprime.observers.channels import MATCHED, Values, channels_of, matched, orthonormal
from dprime.observers.user_observer import own_observer
from dprime.statistics.cross_validation import FOLDS, cross_validate, hotelling, mean_difference
from dprime.statistics.delong import placements
from dprime.statistics.roc import Roc

TRAINING_SHARE = 0.7  # the least that a fold and a jackknife block leave, near enough
LEAST_TRAINING_SHARE = 0.2  # once the neighbours of a fold are left out too


@dataclass
class Observed:
    roc: Roc
    scores: Values
    trained: int  # how many weights it learned; 0 if it needed no training
    reshaped: float  # the share of its templates for which the known signal gave way to the learned one


class Reader:
    """One observer, set up for one window."""

    def __init__(self, name: str, settings: Settings, window: Window, learn_signal: bool) -> None:
        self.name, self.settings, self.window = name, settings, window
        view, kind = window.view, settings["kind"]
        signal = None if learn_signal else view.signal
        self.learns_template = kind in MATCHED and signal is None
        self.respond: Respond | None = None
        self.signal: Values | None = None  # in its outputs
        if "source" in settings:
            self.respond = own_observer(settings, view.signal)
        elif not self.learns_template:
            channels = channels_of(settings, view)
            if not channels.any():
                raise DprimeError(f"The observer {name} has no channel that a region of {view.shape} can show.")
            if kind not in MATCHED and not settings["internal_noise"]:
                channels = orthonormal(channels)
            self.respond = _projection(channels)
            self.signal = None if signal is None else channels @ signal.ravel()
        elif settings["internal_noise"]:
            raise DprimeError(f"Internal noise in {name} needs a known signal: an image of it, or a disc's diameter.")

    def observe(self, outputs: Values | None, cases: Cases, seed: int) -> Observed:
        labels, window = cases.labels, self.window
        is_fixed = (
            outputs is not None
            and outputs.shape[1] == 1
            and (self.settings["kind"] in MATCHED or "source" in self.settings)
        )
        self._check_size(cases, 0 if outputs is None else outputs.shape[1], is_fixed)
        if outputs is None:
            sums = matched(self.settings, class_sums(window, cases.blocks), window.view)
            outputs = survey(window, {"": _projection(sums.reshape(2 * len(sums), -1))}).outputs[""]
        if share := self.settings["internal_noise"]:
            variances = np.mean([outputs[labels == label].var(0, ddof=1) for label in (0, 1)], 0)
            outputs += stream(seed, f"noise/{self.name}").normal(0, np.sqrt(share * variances), outputs.shape)
        reshaped: list[bool] = []
        if is_fixed:
            scores, trained = outputs[:, 0], 0
            found = placements(scores[labels == 0], scores[labels == 1])
        else:
            outputs -= outputs.mean(0)
            if self.learns_template:
                train, trained = mean_difference(labels, cases.blocks), math.prod(window.view.shape)
            else:
                train, trained = hotelling(outputs, labels, cases.blocks, self.signal, reshaped), outputs.shape[1]
            found, scores = cross_validate(outputs, labels, cases.blocks, train, stream(seed, "folds"), gap=cases.gap)
        shared = cases.clusters.max() + 1 < len(labels)
        found = replace(found, clusters=cases.clusters if shared else None, inflation=cases.neighbours.inflation)
        return Observed(Roc.of(found), scores, trained, sum(reshaped) / max(1, len(reshaped)))

    def _check_size(self, cases: Cases, channels: int, is_fixed: bool) -> None:
        absent, present = self.window.version.stacks
        has = f"{absent.name} and {present.name} have {len(absent)} and {len(present)} images"
        if cases.clusters.max() + 1 < len(absent) + len(present):
            has += f", from as few as {cases.least(cases.clusters)} distinct cases"
        if cases.least(cases.clusters) < 2:
            raise DprimeError(f"An AUC's interval needs 2 cases of each class, but {has}.")
        if cases.gap:
            has += f", with neighbours alike up to {cases.neighbours.reach} images apart"
        # The smallest training set must leave more degrees of freedom than there are channels.
        share = TRAINING_SHARE - 2 * cases.gap / (cases.blocks.max() + 1)
        needed = max(FOLDS, math.ceil((channels + 4) / TRAINING_SHARE / 2 / self.window.cuts))
        can_learn = cases.least(cases.blocks) >= FOLDS and share >= LEAST_TRAINING_SHARE
        if not is_fixed and not (can_learn and (len(absent) + len(present)) * share / TRAINING_SHARE >= 2 * needed):
            most = math.floor(share * len(cases.labels) - 4)
            fewer = f"lg_cho with up to {most} channels, or " if can_learn and most > 0 else ""
            raise DprimeError(
                f"The observer {self.name} needs {needed} independent cases a class to learn "
                f"{f'{channels} channels' if channels else 'the signal'}, but {has}. These would do for {fewer}npw or "
                "npwe with a known signal."
            )


def _projection(channels: Values) -> Respond:
    return lambda regions: regions.reshape(len(regions), -1) @ channels.T
