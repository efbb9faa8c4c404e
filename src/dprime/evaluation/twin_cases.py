"""One set of twin cases, which serves channelised observers for both training and testing."""

import math
from collections.abc import Iterable, Iterator, Mapping
from tempfile import TemporaryFile
from typing import Any, NoReturn

import numpy as np
import torch
from torch import Tensor

from dprime.core.chunks import CHUNK, Split
from dprime.core.devices import batch_size
from dprime.core.image_set import ImageBatch, ImageSet
from dprime.errors import DprimeError
from dprime.evaluation.cases import stream
from dprime.evaluation.twin_outputs import FEWEST_CASES, LOOK_ERROR, LOOKS, TwinOutputs, blocks_of, on_shared_cases
from dprime.observers.channelised import FewOutputs, projection
from dprime.observers.channels import View
from dprime.observers.matched import Matched
from dprime.statistics.comparison import dprime_change
from dprime.statistics.cross_validation import MOST_BLOCKS
from dprime.statistics.roc import Roc

CASES_PER_CHANNEL = 4  # the least from which the shortfall of its training can be extrapolated


class TwinCases(ImageSet):
    """It keeps batches of test cases in a temporary file. As an image set, it offers them all for training."""

    def __init__(self, batches: Iterable[ImageBatch] = (), seed: int = 0) -> None:
        self._file, self.seed = TemporaryFile(), seed  # noqa: SIM115 (it lasts as long as the set)
        for batch in batches:
            self.add(batch)

    def add(self, batch: ImageBatch) -> None:
        cases, twins = np.split(batch.images.cpu().contiguous().numpy(), 2)
        for case, twin, label in zip(cases, twins, batch.labels[: len(cases)], strict=True):
            self._file.writelines((twin, case) if label else (case, twin))  # the absent one first
        self._file.flush()
        self.twin_count, self.shape = self.twin_count + len(cases), cases.shape[1:]

    def count(self, split: Split) -> int:
        return 2 * self.twin_count if split == "train" else 0

    def batch(self, split: Split, chunk: int, count: int = CHUNK, *, draw: int = 0) -> ImageBatch:
        images = self._read(chunk * CHUNK, count)
        return ImageBatch(images, np.arange(len(images)) % 2)

    @property
    def _at_a_time(self) -> int:
        """So few cases that their copies in float64 stay in the cache."""
        return batch_size(math.prod(self.shape), torch.device("cpu"), light=True)

    def twins(self) -> Iterator[Tensor]:
        for start in range(0, self.twin_count, self._at_a_time):
            yield self._read(2 * start, 2 * self._at_a_time).unflatten(0, (-1, 2)).transpose(0, 1)

    def restored(self, model: Any, **wiring: Any) -> NoReturn:
        raise NotImplementedError

    def crop(self, size: int) -> NoReturn:
        raise NotImplementedError

    def _read(self, start: int, count: int) -> Tensor:
        images = np.memmap(self._file, np.float32, "c").reshape(-1, *self.shape)  # a change would not reach the file
        return torch.from_numpy(images[start : start + count])

    def outputs(self, observers: Mapping[str, FewOutputs]) -> dict[str, TwinOutputs]:
        """The signal is the mean difference of the twins. A matched filter is made from each block's apart."""
        sums = torch.zeros(MOST_BLOCKS, *self.shape, dtype=torch.float64)
        blocks = torch.from_numpy(blocks_of(self.twin_count)).split(self._at_a_time)
        for (absent, present), their_blocks in zip(self.twins(), blocks, strict=True):
            sums.index_add_(0, their_blocks, present.double() - absent)
        view, found = View.central(self.shape, sums.sum(0).numpy() / self.twin_count), {}
        for name, observer in observers.items():
            if isinstance(observer, Matched):
                respond = projection(observer.match(sums.numpy(), view).reshape(MOST_BLOCKS, -1))
            else:
                respond = observer.respond(view)
            values = np.concatenate([[respond(each) for each in twins.numpy()] for twins in self.twins()], 1)
            if not observer.is_matched and CASES_PER_CHANNEL * values.shape[2] > self.twin_count:
                raise DprimeError(
                    f"The observer {name} has {values.shape[2]} channels, too many to learn from {self.twin_count:,} "
                    "test cases. Raise the task's test_images, or turn its twins off."
                )
            found[name] = TwinOutputs(values + self._internal_noise(name, observer, values), observer.is_matched)
        return found

    def _internal_noise(self, name: str, observer: FewOutputs, values: Any) -> Any:
        """Twins share it, and so do versions. A matched filter has one channel, which its outputs add up to."""
        channels = values.mean(2, keepdims=True) if observer.is_matched else values
        sds = np.sqrt(observer.internal_noise * channels.var(1, ddof=1).mean(0))
        return sds * stream(self.seed, f"noise/{name}").normal(size=channels.shape[1:])


def until_plain(
    batches: Iterable[ImageBatch], reference: ImageSet, observers: Mapping[str, FewOutputs], margin: float
) -> Iterator[ImageBatch]:
    """The batches of a version's test cases, until each observer's change from `reference` is plain.

    It is plain once its interval lies wholly within the margin or wholly beyond it, at a level that is all but certain.
    """
    total = reference.count("test") // 2
    looks = [cases for share in LOOKS if (cases := round(share * total / CHUNK) * CHUNK) >= FEWEST_CASES]
    ours, theirs = TwinCases(seed=reference.seed), TwinCases(seed=reference.seed)
    for batch, part in zip(batches, reference.layout("test"), strict=True):
        yield batch
        if ours.twin_count < max(looks, default=0):
            ours.add(batch)
            theirs.add(reference.batch("test", *part))
            if ours.twin_count in looks and _is_plain(ours, theirs, observers, margin):
                return


def _is_plain(ours: TwinCases, theirs: TwinCases, observers: Mapping[str, FewOutputs], margin: float) -> bool:
    try:
        pairs = list(zip(ours.outputs(observers).values(), theirs.outputs(observers).values(), strict=True))
    except DprimeError:  # too few cases so far. Any other fault will show when all are read
        return False
    for pair in pairs:
        first, second = map(Roc.of, on_shared_cases(*pair))
        _, low, high = dprime_change(first, second, 1 - LOOK_ERROR)
        if not (low > margin or high < -margin or -margin < low <= high < margin):
            return False
    return True
