from pathlib import Path

import numpy as np
import pytest
import torch
import zarr

from dprime import load_restorer
from dprime.errors import DprimeError
from dprime.io.store import Store, create_store

IMAGES = np.random.default_rng(0).normal(size=(300, 4, 4)).astype(np.float32)


@pytest.fixture
def path(tmp_path):
    with create_store(tmp_path / "store", {"seed": 3}) as store:
        store.write("test", 0, IMAGES[:250], total=300)
        store.write("test", 1, IMAGES[250:], total=300)
    return tmp_path / "store"


def test_a_store_is_plain_zarr_with_its_settings(path):
    group = zarr.open_group(path, mode="r")
    np.testing.assert_array_equal(group["test"][:], IMAGES)
    assert group["test"].chunks == (250, 4, 4) and group.attrs["settings"] == {"seed": 3}
    np.testing.assert_array_equal(Store(path).read("test", 1), IMAGES[250:])


def test_a_lost_chunk_is_an_error(path):
    (path / "test/c/1/0/0").unlink()
    with pytest.raises(DprimeError, match="lacks a chunk"):
        Store(path).read("test", 1)


def test_a_changed_byte_is_an_error(path):
    chunk = path / "test/c/0/0/0"
    chunk.write_bytes(b"?" + chunk.read_bytes()[1:])
    with pytest.raises(DprimeError, match="is corrupt"):
        Store(path).read("test", 0)


def test_a_half_written_store_is_never_read(tmp_path):
    with pytest.raises(KeyboardInterrupt), create_store(tmp_path / "half", {}) as store:
        store.write("test", 0, IMAGES[:250], total=300)
        raise KeyboardInterrupt
    with pytest.raises(DprimeError, match="not written to its end"):
        Store(tmp_path / "half")


def test_a_newer_format_is_refused(path):
    zarr.open_group(path).attrs["format_version"] = 99
    with pytest.raises(DprimeError, match="format version 99"):
        Store(path)


def test_nan_in_a_whole_store_is_not_taken_for_a_lost_chunk(tmp_path):
    with create_store(tmp_path, {}) as store:
        store.write("test", 0, np.full((2, 4, 4), np.nan), total=2)
    with pytest.raises(DprimeError, match="holds NaN"):
        Store(tmp_path).read("test")


def test_what_format_1_wrote_is_still_read():
    folder = Path(__file__).parents[1] / "data/format_1"
    store = Store(folder / "store")
    np.testing.assert_array_equal(store.read("test"), np.arange(20).reshape(5, 2, 2) / 4)
    assert store.settings == {"seed": 3}
    network = load_restorer(folder / "network")
    assert network(torch.tensor([0.0, 1, 4]).expand(1, 3, 3)).item() == pytest.approx(-1.3115, abs=1e-3)
