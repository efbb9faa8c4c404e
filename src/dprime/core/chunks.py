"""Image sets are drawn, stored and streamed in chunks."""

from typing import Literal

Split = Literal["train", "validation", "test"]
SPLITS: tuple[Split, ...] = ("train", "validation", "test")

# Random streams are per chunk, so another size would give other images. Even, to hold both classes equally.
CHUNK = 250


def chunks(count: int, size: int = CHUNK) -> list[tuple[int, int]]:
    """The (index, size) of each chunk in a set of `count` images. Large images come in smaller chunks."""
    return [(start // size, min(size, count - start)) for start in range(0, count, size)]
