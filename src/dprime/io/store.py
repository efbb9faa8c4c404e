"""Image sets on disk: a Zarr group of float32 arrays, chunked by case, with its settings as attributes."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import zarr
from numpy.typing import NDArray
from pydantic_core import to_jsonable_python
from zarr.codecs import Crc32cCodec

from dprime.core.chunks import CHUNK
from dprime.errors import DprimeError
from dprime.io.records import FORMAT_VERSION, DamagedError, Settings, check_format


class StoreWriter:
    def __init__(self, group: zarr.Group, chunk: int) -> None:
        self.group, self.chunk = group, chunk
        self.arrays: dict[str, zarr.Array[Any]] = {}

    def write(self, name: str, chunk: int, values: NDArray[Any], *, total: int) -> None:
        """Put one chunk into the array `name`, which holds `total` cases in all."""
        if name not in self.arrays:
            # Noisy floats hardly compress, so only a checksum is added. Zarr reads a lost chunk as the
            # fill value: NaN, which a reader can tell from data.
            self.arrays[name] = self.group.create_array(
                name,
                shape=(total, *values.shape[1:]),
                chunks=(min(self.chunk, total), *values.shape[1:]),
                dtype="float32",
                compressors=Crc32cCodec(),
                fill_value=np.nan,
                config={"write_empty_chunks": True},
            )
        self.arrays[name][chunk * self.chunk : chunk * self.chunk + len(values)] = values

    def shorten(self, name: str, total: int) -> None:
        """An array that will hold fewer cases than it was made for."""
        self.arrays[name].resize((total, *self.arrays[name].shape[1:]))


@contextmanager
def create_store(path: Path | str, settings: Settings, chunk: int = CHUNK) -> Iterator[StoreWriter]:
    group = zarr.create_group(Path(path), overwrite=True)
    yield StoreWriter(group, chunk)
    # These come last, since they mark the store as whole.
    group.update_attributes({"settings": to_jsonable_python(settings), "format_version": FORMAT_VERSION})


class Store:
    def __init__(self, path: Path | str) -> None:
        self.path = path
        self.group = zarr.open_group(Path(path), mode="r")
        check_format(path, self.group.attrs)
        self.settings: Any = self.group.attrs["settings"]

    def count(self, name: str) -> int:
        return self._array(name).shape[0] if name in self.group else 0

    def read(self, name: str, chunk: int | None = None) -> NDArray[np.float32]:
        """One chunk of the array `name`, or all of it."""
        array = self._array(name)
        cases = slice(None) if chunk is None else slice(chunk * array.chunks[0], (chunk + 1) * array.chunks[0])
        try:
            values = np.asarray(array[cases])
        except ValueError as error:
            raise DamagedError(self.path, f"is corrupt, in its array '{name}'") from error
        if np.isnan(values.reshape(len(values), -1)[:, 0]).any():
            if array.nchunks_initialized < array.nchunks:
                raise DamagedError(self.path, f"lacks a chunk of its array '{name}'")
            raise DprimeError(f"The array '{name}' of {self.path} holds NaN values.")
        return values

    def _array(self, name: str) -> "zarr.Array[Any]":
        return zarr.open_array(Path(self.path, name), mode="r")
