"""Random streams, each derived from what it is for. Nothing depends on a global seed or on job order."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from dprime.core.chunks import SPLITS, Split
from dprime.core.devices import gpu_problem


def stream_seed(seed: int, purpose: str, split: Split = "train", chunk: int = 0) -> int:
    """The 64-bit seed of one stream.

    Torch's CPU generator reads only the low 32 bits, few enough for hashes to collide in a large run. So the
    split takes two of those bits and chunks count up in the rest: splits and chunks differ by construction.
    """
    digest = int.from_bytes(hashlib.blake2b(f"{seed}/{purpose}/{split}".encode(), digest_size=8).digest())
    return (digest >> 32 << 32) | (SPLITS.index(split) << 30) | ((digest + chunk) % 2**30)


def stream(
    seed: int, purpose: str, split: Split = "train", chunk: int = 0, *, device: torch.device | str = "cpu"
) -> torch.Generator:
    return torch.Generator(device).manual_seed(stream_seed(seed, purpose, split, chunk))


def background_stream(seed: int, split: Split, chunk: int, repeat: int, device: torch.device | str) -> torch.Generator:
    """Each `repeat` of a training has backgrounds of its own."""
    return stream(seed, f"background/{repeat}" if repeat else "background", split, chunk, device=device)


@contextmanager
def initial_weights(seed: int, purpose: str) -> Iterator[None]:
    """Seed the layers built inside. They draw from torch's global generators, which are put back after."""
    with torch.random.fork_rng(devices=[] if gpu_problem() else [torch.cuda.current_device()]):
        torch.manual_seed(stream_seed(seed, f"weights/{purpose}"))
        yield
