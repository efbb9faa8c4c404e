"""Draw one shard of backgrounds."""

from pathlib import Path

from dprime.core.chunks import chunks
from dprime.core.devices import ahead, best_device
from dprime.core.progress import track
from dprime.io.records import Settings
from dprime.io.store import create_store
from dprime.simulation.backgrounds import Backgrounds


def draw_backgrounds(settings: Settings, output: Path) -> None:
    device = best_device()
    backgrounds = Backgrounds(settings["background"], settings["seed"], device)
    layout = chunks(settings["images"])
    drawn = ahead(
        lambda part: backgrounds(settings["split"], settings["first_chunk"] + part[0], part[1]).cpu(), layout, device
    )
    with create_store(output, settings) as store:
        for chunk, images in enumerate(track(drawn, len(layout), "drawing")):
            store.write("images", chunk, images.numpy(), total=settings["images"])
