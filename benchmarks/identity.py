"""A restorer that returns its input must change no linear observer's AUC.

    python benchmarks/identity.py [smoke] [quick] [full] [gpu] [paper]

Each preset keeps its numbers of images and its crop. The backgrounds are power-law noise, which is quick to draw.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from runs import dprime, table

OBSERVERS = ["hotelling", "rho", "cho", "lg_cho", "dog_cho", "npw", "npwe"]
SETTINGS = {
    "studies": ["identity"],
    "restorers": {"same": {"kind": "python", "source": "model.py:same", "scale": 1}},
    "tasks": {"rayleigh": {"background": {"kind": "power_law", "size": 64}}},
    "designs": {"identity": {"task": "rayleigh", "images": ["lr", "same"], "observers": OBSERVERS}},
}

if __name__ == "__main__":
    changes = []
    for preset in sys.argv[1:] or ["smoke", "quick", "full", "gpu", "paper"]:
        with TemporaryDirectory() as folder:
            Path(folder, "model.py").write_text("def same(images):\n    return images\n")
            dprime("run", folder, SETTINGS | {"preset": preset})
            aucs = table(folder, "detection", preset).pivot_table("auc", "observer", "images")
        changes.append((aucs["same"] - aucs["lr"]).abs().max())
        print(f"{preset}: the largest change in the AUC of {len(aucs)} observers is {changes[-1]:.1e}", flush=True)
    sys.exit(0 if max(changes) < 1e-5 else "The limit is 1e-5.")
