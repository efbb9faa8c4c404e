"""An observer's performance on one version of a user's images."""

import math
from dataclasses import dataclass, replace

import numpy as np

from dprime.core.arrays import Values
from dprime.core.observer import Observer
from dprime.errors import DprimeError
from dprime.evaluation.cases import Cases, stream
from dprime.evaluation.file_images import FileImages
from dprime.evaluation.regions import Window
from dprime.evaluation.survey import class_sums, survey
from dprime.observers.channelised import Channelised, FewOutputs, Respond, projection
from dprime.observers.matched import Matched
from dprime.statistics.cross_validation import FOLDS, cross_validate, hotelling, mean_difference, pooled
from dprime.statistics.delong import Placements, placements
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
    """An observer of one window, which is fitted afresh for each of five folds."""

    respond: Respond | None = None  # what gives its outputs, if it has few

    def __init__(self, name: str, observer: Observer, window: Window) -> None:
        self.name, self.observer, self.window = name, observer, window

    def observe(self, outputs: Values | None, cases: Cases, seed: int) -> Observed:
        shares, scores, regions = np.empty(len(cases.labels)), np.empty(len(cases.labels)), None
        for fold in range(FOLDS):
            images = FileImages(self.window, cases, seed, fold)
            images.regions = regions = images.regions if regions is None else regions
            held_out, numbers = self.observer.replace().fit(images).score(images), images.numbers["test"]
            order = np.argsort(numbers)  # so absent regions come first, and twins are in the same order in each class
            by_class = np.split(held_out.score[order], [np.sum(held_out.label == 0)])
            found = placements(*by_class, twins=self.window.version.has_twins)
            shares[numbers[order]] = np.concatenate([found.absent, found.present])
            scores[numbers] = (held_out.score - held_out.score.mean()) / (held_out.score.std() or 1)
        return Observed(_roc(pooled(shares, cases.labels), cases), scores, math.prod(self.window.view.shape), 0)


class ChannelReader(Reader):
    """One with few outputs. They are taken in one pass, and cross-validation needs nothing more."""

    observer: FewOutputs

    def __init__(self, name: str, observer: FewOutputs, window: Window, learn_signal: bool) -> None:
        super().__init__(name, observer.for_view(window.view), window)
        signal = None if learn_signal else window.view.signal
        self.signal: Values | None = None  # in its outputs
        if signal is not None or not isinstance(observer, Matched):
            self.respond = observer.respond(window.view)
            if signal is not None and observer.weighs_pixels:
                self.signal = self.respond(signal[None])[0]
        elif observer.internal_noise:
            raise DprimeError(f"Internal noise in {name} needs a known signal: an image of it, or a disc's diameter.")

    def observe(self, outputs: Values | None, cases: Cases, seed: int) -> Observed:
        labels, window, observer = cases.labels, self.window, self.observer
        gives_score = isinstance(observer, Matched) or not isinstance(observer, Channelised)
        is_fixed = gives_score and outputs is not None and outputs.shape[1] == 1
        self._check_size(cases, 0 if outputs is None else outputs.shape[1], is_fixed)
        if outputs is None:
            assert isinstance(observer, Matched)
            sums = observer.match(class_sums(window, cases.blocks), window.view)
            outputs = survey(window, {"": projection(sums.reshape(2 * len(sums), -1))}).outputs[""]
        if share := observer.internal_noise:
            variances = np.mean([outputs[labels == label].var(0, ddof=1) for label in (0, 1)], 0)
            outputs += stream(seed, f"noise/{self.name}").normal(0, np.sqrt(share * variances), outputs.shape)
        reshaped: list[bool] = []
        if is_fixed:
            scores, trained = outputs[:, 0], 0
            found = placements(scores[labels == 0], scores[labels == 1], twins=window.version.has_twins)
        else:
            outputs -= outputs.mean(0)
            if self.respond is None:  # it learns its template
                train, trained = mean_difference(labels, cases.blocks), math.prod(window.view.shape)
            else:
                train, trained = hotelling(outputs, labels, cases.blocks, self.signal, reshaped), outputs.shape[1]
            found, scores = cross_validate(
                outputs,
                labels,
                cases.blocks,
                train,
                stream(seed, "folds"),
                gap=cases.gap,
                twins=window.version.has_twins,
            )
        return Observed(_roc(found, cases), scores, trained, sum(reshaped) / max(1, len(reshaped)))

    def _check_size(self, cases: Cases, channels: int, is_fixed: bool) -> None:
        absent, present = self.window.version.stacks
        has = f"{absent.name} and {present.name} have {len(absent)} and {len(present)} images"
        if cases.clusters.max() + 1 < len(absent) + len(present):
            has += f", from as few as {cases.least(cases.clusters)} distinct cases"
        if cases.least(cases.clusters) < 2:
            raise DprimeError(f"An AUC's interval needs 2 cases of each class, but {has}.")
        if cases.gap:
            has += f", with neighbours alike up to {cases.neighbours.distance} images apart"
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


def reader_of(name: str, observer: Observer, window: Window, learn_signal: bool) -> Reader:
    if isinstance(observer, FewOutputs):
        return ChannelReader(name, observer, window, learn_signal)
    return Reader(name, observer, window)


def _roc(found: Placements, cases: Cases) -> Roc:
    clusters = cases.clusters if cases.clusters.max() + 1 < len(cases.labels) else None
    return Roc.of(replace(found, clusters=clusters, inflation=cases.neighbours.inflation))
