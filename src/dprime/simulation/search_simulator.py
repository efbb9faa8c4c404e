"""A search task: whole cases to be read, and patches to learn from."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor

from dprime.core.chunks import CHUNK, SPLITS, Split, chunks
from dprime.core.geometry import trim
from dprime.core.registry import build
from dprime.errors import DprimeError
from dprime.io.records import Settings
from dprime.io.store import Store
from dprime.objects.fields import ABSENT, LESIONS, Fields
from dprime.objects.regions import Regions
from dprime.objects.search_cases import Cases, cut, paste
from dprime.restorers.network import Restorer
from dprime.simulation.simulator import Streams
from dprime.systems.blur import ImagingSystem
from dprime.training.batches import Batch


class SearchTask(Streams):
    """Half of the cases hold one lesion, unless the images came with their own."""

    def __init__(self, settings: Settings, device: torch.device, stores: Sequence[Path] = (), repeat: int = 0) -> None:
        super().__init__(settings["seed"], device, repeat)
        self.model = build(settings["background"])
        self.chunk: int = self.model.chunk
        self.margin: int = settings["margin"]
        self.lesions: list[Settings] = settings["lesions"]
        self.amplitudes = [lesion["amplitude"] or 1.0 for lesion in self.lesions]
        self.system = ImagingSystem(**settings["degradation"])
        self.stored: dict[Split, list[tuple[Store, int]]] = {split: [] for split in SPLITS}
        for store in map(Store, stores):
            self.stored[store.settings["split"]] += [(store, i) for i, _ in chunks(store.count("images"), self.chunk)]

    def layout(self, split: Split, count: int) -> list[tuple[int, int]]:
        """The chunks of the first `count` fields, or of all that are stored if those are fewer."""
        return chunks(count, self.chunk)[: len(self.stored[split]) or None]

    def fields(self, split: Split, chunk: int) -> Fields:
        if self.stored[split]:
            fields = Fields.read(*self.stored[split][chunk], self.device)
        else:
            fields = self.model.fields(split, chunk, seed=self.seed, device=self.device, repeat=self._repeat(split))
        fields.regions = fields.regions.eroded(self.margin)
        return fields

    def cases(self, split: Split, chunk: int, count: int) -> Cases:
        fields, generator = self.fields(split, chunk), self.stream("lesions", split, chunk)
        if fields.lesions is not None:
            kinds, locations = self._given(fields, fields.lesions)
            chosen = (kinds >= ABSENT).nonzero()[:count, 0]
        else:
            # Slices of a phantom are in order of depth, so which of them get the lesions changes from one to the next.
            kinds = self._kinds(len(fields.images), generator).roll(chunk % 2)
            chosen, locations = torch.arange(count), fields.regions.sample(generator)
        images, regions = fields.images[chosen], Regions(fields.regions.extents[chosen], fields.regions.width)
        cases = Cases(
            images, torch.zeros_like(images), kinds[chosen], locations[chosen], regions, fields.groups[chosen]
        )
        if fields.lesions is None:
            self._insert(cases, fields.depths[chosen], cases.locations, periodic=self.model.periodic)
        return cases

    def patches(
        self, split: Split, chunk: int, count: int, size: int, epoch: int = 0, *, centred: bool = False
    ) -> Cases:
        """About 250 patches for a whole chunk, with lesions anywhere in their regions, or else `centred`."""
        fields, generator = self.fields(split, chunk), self.stream(f"patches/{epoch}", split, chunk)
        sources = torch.arange(len(fields.images))[:count].repeat_interleave(max(1, CHUNK // self.chunk))
        margin = min(self.margin, (size - 1) // 2)
        centres = fields.regions.sample(generator, sources)
        locations = torch.full_like(centres, size // 2)
        if fields.lesions is None:
            kinds = self._kinds(len(sources), generator)
        else:
            kinds, given = (each[sources] for each in self._given(fields, fields.lesions))
            centres = torch.where(kinds[:, None] >= 0, given, centres)
            if not centred:
                locations = torch.randint(margin, size - margin, centres.shape, generator=generator)
            sources, kinds, centres, locations = (
                each[kinds >= ABSENT] for each in (sources, kinds, centres, locations)
            )
        corners = centres - locations
        images = cut(fields.images, sources, corners, size, periodic=self.model.periodic)
        regions = fields.regions.cut(sources, corners, size, margin)
        if self.model.periodic:  # the noise is alike everywhere
            regions = Regions.whole(len(sources), size, size).eroded(margin)
        cases = Cases(images, torch.zeros_like(images), kinds, locations, regions, fields.groups[sources])
        if fields.lesions is None:
            if not centred:
                cases.locations = regions.sample(generator)
            self._insert(cases, fields.depths[sources], corners + cases.locations, periodic=False)
        return cases

    def measure(self, objects: Tensor, resolution: str, split: Split, chunk: int, draw: int = 0) -> Tensor:
        if resolution == "hr" and not (self.system.sigma_p or self.system.sigma_g):
            return objects
        return self.system.measure(objects, resolution, self.noise(resolution, draw, split, chunk, self.device))

    def pairs(
        self, split: Split, chunk: int, count: int, epoch: int, *, restorer: Restorer, patch: int | None
    ) -> Batch:
        """What the restorer takes, with its `reach` more on each side, and hr."""
        reach, resolutions = restorer.reach, (restorer.takes, "hr")
        if patch is None:
            objects = self.cases(split, chunk, count).objects()
            lr, hr = (self.measure(objects, resolution, split, chunk) for resolution in resolutions)
            return torch.nn.functional.pad(lr, (reach,) * 4, mode="replicate"), hr
        border = reach + self.system.reach
        spare = -(patch + 2 * border) % self.system.downsampling
        objects = self.patches(split, chunk, count, patch + 2 * border + spare, epoch).objects()
        lr, hr = (self.measure(objects, resolution, split, chunk)[:, spare:, spare:] for resolution in resolutions)
        return trim(lr, self.system.reach), trim(hr, border)

    def radii(self) -> Tensor:
        """Of each lesion, in pixels."""
        return torch.tensor([lesion["diameter"] / 2 / self.model.pixel for lesion in self.lesions])

    def _kinds(self, count: int, generator: torch.Generator) -> Tensor:
        return torch.where(
            torch.arange(count) % 2 == 1, torch.randint(len(self.lesions), (count,), generator=generator), ABSENT
        )

    def _given(self, fields: Fields, lesions: Tensor) -> tuple[Tensor, Tensor]:
        """Kinds and locations. A lesion that is not of this task has a kind under ABSENT: its slice is no case."""
        names = [lesion["name"] for lesion in self.lesions]
        as_kind = torch.tensor([*(names.index(name) if name in names else ABSENT - 1 for name in LESIONS), ABSENT])
        kinds = as_kind[lesions[:, 0]]
        first, past = fields.regions.extents[torch.arange(len(lesions)), lesions[:, 1]].T
        for _, row, column in lesions[(kinds >= 0) & ((lesions[:, 2] < first) | (lesions[:, 2] >= past))].tolist():
            raise DprimeError(
                f"The lesion at x {column}, y {row} is outside the breast, or within the task's margin "
                f"({self.margin} pixels) of its edge."
            )
        return kinds, lesions[:, 1:]

    def _insert(self, cases: Cases, depths: Tensor, in_field: Tensor, *, periodic: bool) -> None:
        for kind, (lesion, amplitude) in enumerate(zip(self.lesions, self.amplitudes, strict=True)):
            if len(targets := (cases.kinds == kind).nonzero()[:, 0]):
                centres = torch.cat([depths[targets, None], in_field[targets]], 1).to(self.device)
                paste(
                    cases.signals,
                    targets,
                    amplitude * self.model.stamps(lesion, centres),
                    cases.locations[targets],
                    periodic=periodic,
                )
