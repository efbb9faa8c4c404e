"""Put an observer through a set of cases, at several amplitudes of the lesion, with the same noise at each."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from dprime.chunks import Split
from dprime.devices import ahead, in_batches
from dprime.errors import DprimeError
from dprime.observers.scanning import Scanner
from dprime.observers.search_network import SearchNetwork
from dprime.progress import track
from dprime.search.cases import Cases
from dprime.search.version import SearchVersion
from dprime.statistics.search import Trials

Observer = Scanner | SearchNetwork
HIT_SLACK = 2.0  # a lesion is found if the observer points within its radius and this many pixels


def evidence_maps(
    observer: Observer, version: SearchVersion, cases: Cases, split: Split, chunk: int, gains: Sequence[float]
) -> Iterator[Tensor]:
    """For each gain: (cases, lesions, height, width), and minus infinity where nobody searches."""

    def respond(gain: float, only: Tensor) -> Tensor:
        return in_batches(observer.respond, version.images(cases.objects(gain), split, chunk, only=only))

    everywhere = torch.ones_like(cases.present)
    unsearched = ~cases.regions.mask(version.task.device)[:, None]
    if observer.is_linear and version.is_affine and len(gains) > 1:
        base = respond(0, everywhere)
        slope = respond(1, everywhere) - base
        all_responses = (torch.add(base, slope, alpha=gain) for gain in gains)
    else:
        first = respond(gains[0], everywhere)
        # Only the cases with a lesion change with its amplitude.
        changing = cases.present.nonzero()[:, 0].to(first.device)
        all_responses = (
            first
            if gain == gains[0] or not len(changing)
            else first.index_copy(0, changing, respond(gain, cases.present))
            for gain in gains
        )
    for gain, responses in zip(gains, all_responses, strict=True):
        yield observer.evidence(responses, gain).masked_fill(unsearched, -torch.inf)


def peaks(maps: Tensor) -> tuple[Tensor, Tensor]:
    """Each case's highest evidence, and its row and column."""
    highest, place = maps.flatten(1).max(1)
    height, width = maps.shape[-2:]
    return highest, torch.stack([place // width % height, place % width], 1)


def run_trials(observer: Observer, version: SearchVersion, split: Split, count: int, gains: Sequence[float]) -> Trials:
    task = version.task

    @torch.no_grad()
    def read(part: tuple[int, int]) -> tuple[Tensor, ...] | None:
        cases = task.cases(split, *part)
        if not len(cases.kinds):
            return None
        scores, places = [], []
        for maps in evidence_maps(observer, version, cases, split, part[0], gains):
            highest, place = peaks(maps)
            if observer.pooling == "mean":
                searched = cases.regions.extents.diff().clamp_min(0).sum((1, 2)).to(maps.device)
                # Far under the peak nothing counts, and a CPU's exp is slow there.
                total = maps.flatten(1).sub_(highest[:, None]).clamp_min_(-60).exp_().sum(1)
                highest = highest + (total / searched / maps.shape[1]).log()
            scores.append(highest)
            places.append(place)
        misses = (torch.stack(places, 1).cpu() - cases.locations[:, None]).float().norm(dim=-1)
        hits = cases.present[:, None] & (misses <= task.radii()[cases.kinds, None] + HIT_SLACK)
        numbers = torch.stack([torch.full_like(cases.kinds, part[0]), torch.arange(len(cases.kinds))], 1)
        return cases.present.long(), torch.stack(scores, 1).double().cpu(), hits, cases.groups, numbers

    layout = task.layout(split, count)
    # A network's layers may hold state while it reads, so only scanners read in threads.
    readings = ahead(read, layout, task.device) if observer.is_linear else map(read, layout)
    parts = [part for part in track(readings, len(layout), f"{split} cases") if part]
    labels, scores, hits, groups, numbers = (torch.cat(each).numpy() for each in zip(*parts, strict=True))
    if not np.isfinite(scores).all():
        raise DprimeError("An observer's scores are NaN or infinite: its images hold such values, or it diverged.")
    return Trials(np.array(gains), labels, scores, hits, groups, numbers)
