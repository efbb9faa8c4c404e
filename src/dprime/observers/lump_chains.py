"""Reversible-jump Markov chains over the lumps of a background, many side by side.

They follow Kupinski, Hoppin, Clarkson and Barrett (Journal of the Optical Society of America A 20, 430, 2003), but
sample the lumps with the class unknown. The chance of the signal given the lumps then lies between 0 and 1, so no rare
sample can swamp its mean.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from dprime.core.arrays import Numbers, Values
from dprime.observers.lump_tables import LumpTables

BURN_IN = 0.2  # the share of the steps that is not counted
TRIAL = 150  # steps in which the lumps settle after one was forced in or out
JUMP_EVERY = 5  # steps. The others move a lump
LONGEST_MOVE = 0.6  # in SDs of a lump


class Chains:
    """Arrays have the chains along their last axis. A chain's lumps come first among its slots."""

    def __init__(
        self,
        tables: LumpTables,
        gains: NDArray[np.float32],
        log_ratios: NDArray[np.float32],
        starts: Sequence[Numbers],
        random: np.random.Generator,
    ) -> None:
        """Each measurement has `gains` and `log_ratios`, and a chain from each of the `starts`: (2, cases, lumps)."""
        self.tables, self.random, self.side = tables, random, tables.nowhere + 1
        cases = np.tile(np.arange(len(gains)), len(starts))
        self.gains, self.case_starts, self.chains = gains.ravel(), cases * self.side**2, np.arange(len(cases))
        usual = math.ceil(tables.mean_count + 8 * math.sqrt(tables.mean_count) + 8)
        self.places = np.full((2, max(usual, *(each.shape[2] + 1 for each in starts)), len(cases)), tables.nowhere)
        for chains, start in zip(np.split(self.places, len(starts), 2), starts, strict=True):
            chains[:, : start.shape[2]] = start.transpose(0, 2, 1)
        self.counts = (self.places[0] != tables.nowhere).sum(0)
        self.log_ratios = log_ratios[cases] - tables.with_signal[*self.places].sum(0, np.float64)
        self.log_likelihoods = np.zeros(len(cases))  # less that at the start

    def search(self, steps: int) -> None:
        """Find the likeliest lumps, for a chain that starts with none.

        A chain that has fitted three close lumps with two would keep to that for ever, since a third helps only once
        the others have made way. So a lump is forced in beside another, or out, and that is undone unless the fit is
        better once they have all settled.
        """
        for trial in range(steps // TRIAL):
            before = [each.copy() for each in (self.places, self.counts, self.log_ratios, self.log_likelihoods)]
            is_forced = trial > 2
            if is_forced:
                self._jump(forced=True)
            for step in range(TRIAL):
                is_free = not is_forced or step > 0.7 * TRIAL
                if is_free and step % 2:
                    self._jump()
                else:
                    self._move()
            is_worse = is_forced & (self.log_likelihoods < before[-1])
            for now, earlier in zip(
                (self.places, self.counts, self.log_ratios, self.log_likelihoods), before, strict=True
            ):
                now[..., is_worse] = earlier[..., is_worse]

    def run(self, steps: int) -> Values:
        """Each chain's log likelihood ratio."""
        present, absent = np.zeros((2, len(self.chains)))
        for step in range(steps):
            if step % JUMP_EVERY:
                self._move()
                continue
            self._jump()
            if step >= BURN_IN * steps:
                odds = np.exp(self.log_ratios.clip(-300, 300))
                present, absent = present + odds / (1 + odds), absent + 1 / (1 + odds)
        return np.log(present / absent)

    def _move(self) -> None:
        """Most steps are short, and some are long. A step off the edge comes in at the other, to keep it reversible."""
        slots, length = self._any_slots(), max(1.0, LONGEST_MOVE * self.tables.lump_sd) ** self.random.random() ** 2
        old = self.places[:, slots, self.chains]
        new = (old + np.rint(self.random.uniform(-1.5, 1.5, old.shape) * length).astype(np.intp)) % self.tables.nowhere
        self._replace(slots, old, np.where(self.counts > 0, new, old), 0.0)

    def _jump(self, *, forced: bool = False) -> None:
        """Add a lump anywhere, or take one away. The prior's ratio keeps their number Poisson."""
        nowhere, mean = self.tables.nowhere, self.tables.mean_count
        is_birth = self.random.random(len(self.chains)) < (0.75 if forced else 0.5)
        is_possible = np.where(is_birth, self.counts < self.places.shape[1] - 1, self.counts > 0)
        slots = np.where(is_birth, self.counts, self._any_slots())
        old = self.places[:, slots, self.chains]
        new = np.where(is_birth, self.random.integers(nowhere, size=old.shape), nowhere)
        if forced:
            beside = self.places[:, self._any_slots(), self.chains]
            new = np.where(is_birth & (self.counts > 0), beside, new)
        prior = np.log(np.where(is_birth, mean / (self.counts + 1), self.counts.clip(1) / mean))
        is_taken = self._replace(slots, old, new, np.where(is_possible, prior, -np.inf), forced=forced)
        self.counts += is_taken * np.where(is_birth, 1, -1)
        dead = np.flatnonzero(is_taken & ~is_birth)  # the last lump fills the gap
        self.places[:, slots[dead], dead] = self.places[:, self.counts[dead], dead]
        self.places[:, self.counts[dead], dead] = nowhere

    def _any_slots(self) -> Numbers:
        return (self.random.random(len(self.chains)) * self.counts).astype(np.intp)

    def _replace(
        self, slots: Numbers, old: Numbers, new: Numbers, prior: Values | float, *, forced: bool = False
    ) -> NDArray[np.bool_]:
        """Put `new` in the place of `old` in each chain that accepts it, by Metropolis and Hastings's rule."""
        self.places[:, slots, self.chains] = self.tables.nowhere
        (gain, hidden), (old_gain, old_hidden) = self._worth(new), self._worth(old)
        log_ratios = self.log_ratios - hidden + old_hidden
        change = gain - old_gain + _softplus(log_ratios) - _softplus(self.log_ratios)
        is_taken = change + prior > (-np.inf if forced else -self.random.standard_exponential(len(change)))
        self.log_likelihoods += np.where(is_taken, change, 0)
        self.places[:, slots, self.chains] = np.where(is_taken, new, old)
        self.log_ratios = np.where(is_taken, log_ratios, self.log_ratios)
        return is_taken

    def _worth(self, place: Numbers) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """What a lump there adds to the log likelihood beside the others, and its overlap with the signal."""
        rows, columns = self.tables.overlaps.take(self.places[:, : self.counts.max()] + self.side * place[:, None])
        index = place[0] * self.side + place[1]
        return self.gains.take(self.case_starts + index) - (rows * columns).sum(0), self.tables.with_signal.take(index)


def _softplus(values: Values) -> Values:
    return np.maximum(values, 0) + np.log1p(np.exp(-np.abs(values)))
