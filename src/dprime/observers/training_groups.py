"""The means and covariances of a training set, group by group, so that each group can be left out in turn."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import groupby

import numpy as np
import torch
from torch import Tensor

from dprime.core.devices import in_batches
from dprime.core.image_set import ImageSet
from dprime.core.observer import Scorer
from dprime.core.progress import track
from dprime.observers.moments import Moments

GROUPS = 10
LEAST_IN_GROUP = 20  # images
# Each group keeps a covariance. Those of more pixels than this take 200 MB and up, so there are fewer of them.
LARGE_AREA, GROUPS_IF_LARGE = 72**2, 4


def group_count(images: ImageSet, pixels: int) -> int:
    """`pixels` is the number whose covariance is needed."""
    if not images.is_simulated:
        return 1
    most = GROUPS_IF_LARGE if pixels > LARGE_AREA else GROUPS
    return max(1, min(most, images.count("train") // LEAST_IN_GROUP, images.twin_count or most))


def mean_of(groups: Tensor, without: int | None = None) -> Tensor:
    """Over the first axis, with one group left out."""
    return groups.mean(0) if without is None else (groups.sum(0) - groups[without]) / (len(groups) - 1)


def twin_differences(images: ImageSet, features: Scorer, groups: int) -> Tensor | None:
    """Each group's mean of present minus absent, if the images have twins."""
    differences = (features(present).double() - features(absent) for absent, present in images.twins())
    sums: dict[int, Tensor] = defaultdict(lambda: torch.zeros((), dtype=torch.float64))
    counts = np.zeros(groups)
    for group, part in _in_groups(((each,) for each in differences), images.twin_count, groups):
        sums[group], counts[group] = sums[group] + part[0].sum(0), counts[group] + len(part[0])
    return torch.stack([total / counts[group] for group, total in sums.items()]) if sums else None


def class_moments(
    images: ImageSet, features: Collection[Scorer], groups: int
) -> tuple[dict[Scorer, Tensor], dict[Scorer, Tensor], Tensor]:
    """For each group: each function's covariance within the classes, its means in them, and their mean images."""
    batches = track(images.batches("train"), len(images.layout("train")), "covariance")
    parts = ((batch.images, torch.from_numpy(batch.labels).to(batch.images.device)) for batch in batches)
    covariances: dict[Scorer, Tensor] = {}
    means: dict[Scorer, list[Tensor]] = defaultdict(list)
    mean_images = []
    for group, run in groupby(_in_groups(parts, images.count("train"), groups), lambda each: each[0]):
        moments, mean_image = _moments((part for _, part in run), features)
        mean_images.append(mean_image)
        for function, (absent, present) in moments.items():
            if function not in covariances:
                covariances[function] = absent.mean.new_empty(groups, len(absent.mean), len(absent.mean))
            torch.lerp(absent.covariance, present.covariance, 0.5, out=covariances[function][group])
            means[function].append(torch.stack([absent.mean, present.mean]))
    return covariances, {function: torch.stack(each) for function, each in means.items()}, torch.stack(mean_images)


def _moments(parts: Iterable[list[Tensor]], features: Collection[Scorer]) -> tuple[dict[Scorer, list[Moments]], Tensor]:
    moments: dict[Scorer, list[Moments]] = {}
    sums, counts = torch.zeros((), dtype=torch.float64), np.zeros(2)
    for images, labels in parts:
        for function in features:
            values = function(images)
            if function not in moments:
                moments[function] = [Moments(values.shape[1], values.device) for _ in range(2)]
            for label, each in enumerate(moments[function]):
                each.add(values[labels == label])
        classes = torch.stack([labels == 0, labels == 1], 1).double()
        sums = sums + in_batches(_sums_by_class, images.flatten(1), classes, light=True).sum(0)
        counts += classes.sum(0).tolist()
    return moments, sums / sums.new_tensor(counts)[:, None]


def _sums_by_class(pixels: Tensor, classes: Tensor) -> Tensor:
    """`classes` has a column for each, with a 1 for its images. The shape is (1, classes, pixels)."""
    return (classes.T @ pixels.double())[None]


def _in_groups(parts: Iterable[tuple[Tensor, ...]], total: int, groups: int) -> Iterator[tuple[int, list[Tensor]]]:
    """Cut a stream of `total` rows where one of its equal groups ends."""
    done = 0
    for tensors in parts:
        numbers, sizes = np.unique((done + np.arange(len(tensors[0]))) * groups // total, return_counts=True)
        for group, *pieces in zip(numbers.tolist(), *(each.split(sizes.tolist()) for each in tensors), strict=True):
            yield group, pieces
        done += len(tensors[0])
