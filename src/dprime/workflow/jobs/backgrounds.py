"""Draw one shard of backgrounds."""

from pathlib import Path

from torch import Tensor

from dprime.core.chunks import Split, chunks
from dprime.core.devices import ahead, best_device
from dprime.core.progress import track
from dprime.core.streams import background_stream
from dprime.core.task import Background
from dprime.io.store import create_store


def draw_backgrounds(
    output: Path, *, background: Background, seed: int, split: Split, first_chunk: int, images: int, on_cpu: bool
) -> None:
    device, layout = best_device(), chunks(images)

    def draw(part: tuple[int, int]) -> Tensor:
        generator = background_stream(seed, split, first_chunk + part[0], 0, "cpu" if on_cpu else device)
        return background.draw(split, first_chunk + part[0], part[1], generator).cpu()

    with create_store(
        output, {"background": background, "seed": seed, "split": split, "first_chunk": first_chunk}
    ) as store:
        for chunk, drawn in enumerate(track(ahead(draw, layout, device), len(layout), "drawing")):
            store.write("images", chunk, drawn.numpy(), total=images)
