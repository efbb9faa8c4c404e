"""Where in `work` each step writes. The rules in `rules/` declare the same paths as their outputs."""

from pathlib import Path

from dprime.io.manifest import MANIFEST

STORES = ("backgrounds", "measured", "restored")
STAGES = (
    *STORES,
    "restorers",
    "linear_observers",
    "network_observers",
    "scores",
    "ceilings",
    "reader_checks",
    "studies",
    "figures",
)


def step_folder(stage: str, name: str) -> str:
    return f"{stage}/{name}.zarr" if stage in STORES else f"{stage}/{name}"


def step_outputs(folder: str) -> list[str]:
    """A step's output is its folder. A restorer's is its files, so that another rule can name the weights alone."""
    if Path(folder).parent.name == "restorers":
        return [f"{folder}/{file}" for file in ("weights.pt", "record.json", MANIFEST)]
    return [folder]


def is_written(folder: str) -> bool:
    return all(Path(output).exists() for output in step_outputs(folder))


def draft_of(folder: Path) -> Path:
    """Where a step writes until it has finished."""
    return folder.with_suffix(".draft")
