"""The files that a restorer that runs elsewhere is given, and gives back."""

from pathlib import Path

from dprime.core.chunks import Split
from dprime.errors import DprimeError

# Its name, split, chunk and count. Last, for training twins their class, and 1 for the twins of held-out cases.
Part = tuple[str, Split, int, int, int | None]


def part_name(split: Split, chunk: int, *, twins: bool = False) -> str:
    return f"{split}_twins_{chunk + 1:04}" if twins else f"{split}_{chunk + 1:04}"


def twin_name(chunk: int, label: int) -> str:
    return f"twins_{'ab'[label]}_{chunk + 1:04}"


def restored_file(folder: Path, name: str) -> Path:
    files = sorted((folder / "restored").glob(f"{name}.*"))
    if not files:
        message = (
            f"{folder / 'restored'} has no file {name}. `dprime export` writes the lr images to {folder / 'lr'}; "
            "save each file's restored images there under the same name."
        )
        if others := sorted({file.parents[1].name for file in folder.parent.glob("*/restored/*")} - {folder.name}):
            message += f" The restored images in {', '.join(others)} are for other settings, and are left as they are."
        raise DprimeError(message)
    headers = [file for file in files if file.suffix.lower() == ".mhd"]
    if len(headers or files) > 1:
        raise DprimeError(f"{files[0]} and {files[1].name} are both there. Keep one.")
    return (headers or files)[0]
