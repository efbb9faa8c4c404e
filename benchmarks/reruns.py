"""Whether the verdicts of `quick` survive another seed, and another rounding.

    python benchmarks/reruns.py [FOLDER]

It runs the preset three times. In a FOLDER the work is kept, and a run that was stopped goes on.
"""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from runs import dprime, table

RUNS = {"seed_0": {"seed": 0}, "seed_1": {"seed": 1}, "float32": {"seed": 0, "mixed_precision": False}}
OPPOSITES = {"claims": {"holds", "does not hold"}, "comparisons": {"better", "worse"}}
MOST_INCONCLUSIVE = 3


def compare(folder):
    """Gives whether the limits are met."""
    verdicts = {name: pd.DataFrame({run: table(folder / run, name)["verdict"] for run in RUNS}) for name in OPPOSITES}
    swings = 0
    for name, found in verdicts.items():
        swung = found.apply(lambda row, name=name: OPPOSITES[name] <= set(row), axis=1)
        swings += swung.sum()
        print(f"Of {len(found)} {name}, {(found.nunique(axis=1) > 1).sum()} differ, and {swung.sum()} to the opposite.")
        print(found.apply(pd.Series.value_counts).fillna(0).astype(int), end="\n\n")
    claims = verdicts["claims"].set_index(table(folder / "seed_0", "claims")["claim"])
    print(claims[(claims == "inconclusive").any(axis=1) | (claims.nunique(axis=1) > 1)].to_string())
    return not swings and (claims == "inconclusive").sum().max() <= MOST_INCONCLUSIVE


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        folder = Path(*sys.argv[1:] or [scratch])
        for run, settings in RUNS.items():
            print(f"{run}: {dprime('run', folder, settings)[1]:.0f} core-seconds", flush=True)
            shutil.copytree(folder / "results/quick/tables", folder / run / "results/quick/tables", dirs_exist_ok=True)
        sys.exit(0 if compare(folder) else "A limit was missed.")
