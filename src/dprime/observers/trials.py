"""Put an observer through a set of cases, at several amplitudes of the lesion, with the same noise at each."""

from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor

from dprime.core.chunks import Split
from dprime.core.devices import in_batches
from dprime.core.progress import track
from dprime.errors import DprimeError
from dprime.objects.search_cases import Cases
from dprime.observers.scanner import Scanner
from dprime.observers.search_network import SearchNetwork
from dprime.observers.search_set import SearchSet
from dprime.statistics.search import Trials
from dprime.training.weights import on_device

Searcher = Scanner | SearchNetwork
HIT_SLACK = 2.0  # a lesion is found if the observer points within its radius and this many pixels


def barred(searched: Tensor) -> Tensor:
    """What to add to evidence, (cases, lesions, height, width): minus infinity where nobody searches."""
    return torch.where(searched, 0.0, -torch.inf)[:, None]


def read_cases(
    observer: Searcher, version: SearchSet, cases: Cases, split: Split, chunk: int, gains: Sequence[float]
) -> Tensor:
    """(cases, gains, 3): the score, and the row and column pointed at. Maps are reduced while they are in the cache."""

    def images(gain: float, only: Tensor | slice = slice(None)) -> Tensor:
        return version.images(cases.objects(gain), split, chunk, only=only)

    def unchanged(gains: Sequence[float], images: Tensor, searched: Tensor) -> Tensor:
        return _decisions(observer, [observer.respond(images)] * len(gains), gains, searched)

    def by_linearity(without: Tensor, with_lesion: Tensor, searched: Tensor) -> Tensor:
        ends = observer.respond(without), observer.respond(with_lesion)
        return _decisions(observer, (torch.lerp(*ends, gain) for gain in gains), gains, searched)

    present, searched = cases.present, cases.regions.mask(version.device)
    found = searched.new_empty(len(present), len(gains), 3, dtype=torch.float32)
    is_linear = observer.is_linear and version.is_affine and len(gains) > 1
    first = images(0 if is_linear else gains[0])
    if not present.all():  # these do not change with the lesion's amplitude
        found[~present] = in_batches(partial(unchanged, gains), first[~present], searched[~present])
    if present.any() and is_linear:
        found[present] = in_batches(by_linearity, first[present], images(1, present), searched[present])
    elif present.any():
        for index, gain in enumerate(gains):
            shown = images(gain, present) if index else first[present]
            found[present, index] = in_batches(partial(unchanged, [gain]), shown, searched[present])[:, 0]
    return found


def _decisions(observer: Searcher, responses: Iterable[Tensor], gains: Sequence[float], searched: Tensor) -> Tensor:
    bars, places, found = barred(searched), searched.count_nonzero((1, 2)) if observer.pooling == "mean" else None, []
    for gain, each in zip(gains, responses, strict=True):
        maps = observer.evidence(each, gain) + bars
        score, place = peaks(maps)
        if places is not None:
            # Far under the peak nothing counts, and a CPU's exp is slow there.
            total = maps.flatten(1).sub_(score[:, None]).clamp_min_(-60).exp_().sum(1)
            score = score + (total / places / maps.shape[1]).log()
        found.append(torch.cat([score[:, None], place], 1))
    return torch.stack(found, 1)


def peaks(maps: Tensor) -> tuple[Tensor, Tensor]:
    """Each case's highest evidence, and its row and column."""
    # Rows first: a maximum that need not say where it is takes a tenth of the time.
    rows = maps.flatten(1, 2)
    row = rows.amax(2).argmax(1)
    highest, column = rows[torch.arange(len(rows), device=rows.device), row].max(1)
    return highest, torch.stack([row % maps.shape[2], column], 1)


def run_trials(
    observer: Searcher, version: SearchSet, split: Split, count: int | None, gains: Sequence[float]
) -> Trials:
    if isinstance(observer, SearchNetwork):
        on_device(observer, version.device)

    @torch.no_grad()
    def read(part: tuple[int, int]) -> tuple[Tensor, ...] | None:
        cases = version.cases(split, *part)
        if not len(cases.kinds):
            return None
        found = read_cases(observer, version, cases, split, part[0], gains).cpu()
        misses = (found[..., 1:] - cases.locations[:, None]).norm(dim=-1)
        hits = cases.present[:, None] & (misses <= version.radii[cases.kinds, None] + HIT_SLACK)
        numbers = torch.stack([torch.full_like(cases.kinds, part[0]), torch.arange(len(cases.kinds))], 1)
        return cases.present.long(), found[..., 0].double(), hits, cases.groups, numbers

    layout = version.layout(split, count)
    # A network's layers may hold state while it reads, so only scanners read in threads.
    readings = version.map(read, layout) if observer.is_linear else map(read, layout)
    parts = [part for part in track(readings, len(layout), f"{split} cases") if part]
    labels, scores, hits, groups, numbers = (torch.cat(each).numpy() for each in zip(*parts, strict=True))
    if not np.isfinite(scores).all():
        raise DprimeError("An observer's scores are NaN or infinite: its images hold such values, or it diverged.")
    return Trials(np.array(gains), labels, scores, hits, groups, numbers)
