"""What a CHO's verdict on a real network costs in `quick`, and how near `dprime plan` comes to that.

    python benchmarks/user_model.py [WEIGHTS]

The network is a 17-layer DnCNN (Zhang et al., 2017). WEIGHTS is its authors' dncnn_25.pth. Without that it has random
weights, which take as long. It is stopped at no verdict, so this is the most that it can cost.
"""

import json
import sys
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from runs import dprime, table


class DnCNN(torch.nn.Module):
    """It also notes the size of each batch that it is given."""

    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        widths, layers = [1, *[64] * 16, 1], []
        for inputs, outputs in pairwise(widths):
            layers += [torch.nn.Conv2d(inputs, outputs, 3, padding=1), torch.nn.ReLU(inplace=True)]
        self.model = torch.nn.Sequential(*layers[:-1])

    def forward(self, images):
        with Path("batches.txt").open("a") as file:
            print(len(images), file=file)
        return images - self.model(images)


if __name__ == "__main__":
    model = {"kind": "python", "source": f"{Path(__file__).resolve()}:DnCNN", "range": [0, 1], "noise_sd": "25/255"}
    model |= {"scale": 1, "weights": str(Path(sys.argv[1]).resolve()) if len(sys.argv) > 1 else None}
    settings = {
        "studies": ["denoised"],
        "stop_early": False,
        "restorers": {"dncnn": model},
        "tasks": {"rayleigh": {"degradation": {"blur_sd": 0, "noise_gain": 2}}},
        "designs": {"denoised": {"task": "rayleigh", "images": ["hr", "lr", "dncnn"]}},
    }
    with TemporaryDirectory() as folder:
        printed, core_seconds = dprime("run", folder, settings)
        print(next(line for line in printed.splitlines() if "go through your model" in line))
        manifests = Path(folder).glob("results/quick/work/restore[dr]*/*/manifest.json")
        in_model = sum(json.loads(each.read_text())["seconds"] for each in manifests)
        images = sum(map(int, Path(folder, "batches.txt").read_text().split()))
        written = sum(each.stat().st_size for each in Path(folder, "results").rglob("*") if each.is_file())
        print(f"{images:,} images went through it, timing and checks included, in jobs that took {in_model:.0f} s.")
        print(f"The whole run took {core_seconds:.0f} core-seconds, and wrote {written / 1e9:.2f} GB.")
        shown = ["first", "second", "dprime_change", "dprime_change_low", "dprime_change_high", "level", "verdict"]
        print(table(folder, "comparisons")[shown].to_string(index=False))
