"""A search task: whole cases to be read, and patches to learn from."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor

from dprime.core.chunks import CHUNK, SPLITS, Split, chunks
from dprime.core.geometry import trim
from dprime.core.system import Resolution
from dprime.errors import DprimeError
from dprime.io.store import Store
from dprime.objects.field_background import as_fields
from dprime.objects.fields import ABSENT, LESIONS, Fields
from dprime.objects.lesions import lesions_of
from dprime.objects.regions import Regions
from dprime.objects.search_cases import Cases, cut, paste
from dprime.restorers.network import RestorerNetwork
from dprime.simulation.settings import Simulation
from dprime.simulation.simulator import Streams
from dprime.training.batches import Batch


class SearchSimulator(Streams):
    """Half of the cases hold one lesion, unless the images came with their own."""

    def __init__(self, simulation: Simulation, device: torch.device, stores: Sequence[Path] = ()) -> None:
        super().__init__(simulation, device)
        self.background, self.lesions = as_fields(self.task.background), lesions_of(self.task.signal)
        self.chunk, self.margin = self.background.chunk, self.task.margin
        self.amplitudes = [lesion.amplitude or 1.0 for lesion in self.lesions.values()]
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
            fields = self.background.fields(
                split, chunk, seed=self.seed, device=self.device, repeat=self._repeat(split)
            )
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
            self._insert(cases, fields.depths[chosen], cases.locations, periodic=self.background.is_periodic)
        return cases

    def patches(
        self, split: Split, chunk: int, count: int, size: int, epoch: int = 0, *, centred: bool = False
    ) -> Cases:
        """About 250 patches for a whole chunk, with lesions anywhere in their regions, or else `centred`."""
        if self.system.receptive_field is None:
            raise DprimeError("A search learns from patches, so its system must state a receptive field: its 'radius'.")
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
        images = cut(fields.images, sources, corners, size, periodic=self.background.is_periodic)
        regions = fields.regions.cut(sources, corners, size, margin)
        if self.background.is_periodic:  # the noise is alike everywhere
            regions = Regions.whole(len(sources), size, size).eroded(margin)
        cases = Cases(images, torch.zeros_like(images), kinds, locations, regions, fields.groups[sources])
        if fields.lesions is None:
            if not centred:
                cases.locations = regions.sample(generator)
            self._insert(cases, fields.depths[sources], corners + cases.locations, periodic=False)
        return cases

    def measure(self, objects: Tensor, resolution: Resolution, split: Split, chunk: int) -> Tensor:
        return self.system.image(objects, resolution, self.noise(resolution, 0, split, chunk, self.device))

    def pairs(
        self, split: Split, chunk: int, count: int, epoch: int, *, restorer: RestorerNetwork, patch: int | None
    ) -> Batch:
        """What the restorer takes, with its receptive field more on each side, and hr."""
        resolutions: list[Resolution] = [restorer.takes, "hr"]
        if patch is None:
            objects = self.cases(split, chunk, count).objects()
            lr, hr = (self.measure(objects, resolution, split, chunk) for resolution in resolutions)
            return torch.nn.functional.pad(lr, (restorer.receptive_field,) * 4, mode="replicate"), hr
        blurred = self.system.receptive_field or 0
        border = restorer.receptive_field + blurred
        spare = -(patch + 2 * border) % self.system.grid
        objects = self.patches(split, chunk, count, patch + 2 * border + spare, epoch).objects()
        lr, hr = (self.measure(objects, resolution, split, chunk)[:, spare:, spare:] for resolution in resolutions)
        return trim(lr, blurred), trim(hr, border)

    def radii(self) -> Tensor:
        """Of each lesion, in pixels."""
        return torch.tensor([lesion.diameter / 2 / self.background.pixel_size for lesion in self.lesions.values()])

    def _kinds(self, count: int, generator: torch.Generator) -> Tensor:
        return torch.where(
            torch.arange(count) % 2 == 1, torch.randint(len(self.lesions), (count,), generator=generator), ABSENT
        )

    def _given(self, fields: Fields, lesions: Tensor) -> tuple[Tensor, Tensor]:
        """Kinds and locations. A lesion that is not of this task has a kind under ABSENT: its slice is no case."""
        names = list(self.lesions)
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
        for kind, (lesion, amplitude) in enumerate(zip(self.lesions.values(), self.amplitudes, strict=True)):
            if len(targets := (cases.kinds == kind).nonzero()[:, 0]):
                centres = torch.cat([depths[targets, None], in_field[targets]], 1).to(self.device)
                paste(
                    cases.signals,
                    targets,
                    amplitude * lesion.stamps(self.background, centres),
                    cases.locations[targets],
                    periodic=periodic,
                )
