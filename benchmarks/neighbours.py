"""Coverage of `evaluate` on slices that overlap, and how often two identical protocols are said to differ."""

import sys

import numpy as np
from scipy.stats import norm

from dprime import evaluate
from dprime.errors import DprimeError

STUDIES = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
SLICES = 40
DISC = 0.3 * np.clip(3 - np.hypot(*np.mgrid[-8:8, -8:8]), 0, 1)
NPW_AUC = norm.cdf(np.linalg.norm(DISC) / 2**0.5)


def scan(random, planes):
    """Each slice is the sum of so many neighbouring planes of white noise."""
    white = random.normal(size=(SLICES + planes - 1, 16, 16))
    return np.lib.stride_tricks.sliding_window_view(white, planes, 0).sum(-1) / planes**0.5


print(f"{STUDIES} studies of {SLICES} slices a class. The CHO's truth is its mean AUC over them.")
for planes in (1, 2, 4):
    random, results, refused = np.random.default_rng(planes), [], 0
    for _ in range(STUDIES):
        absent, present = ({name: scan(random, planes) + signal for name in "ab"} for signal in (0, DISC))
        try:
            results.append(evaluate(absent, present, disc=5))
        except DprimeError:
            refused += 1
    for number, observer in enumerate(("npw", "lg_cho")):
        rows, tests = ([getattr(each, table)[number] for each in results] for table in ("detection", "comparisons"))
        truth = NPW_AUC if observer == "npw" else np.mean([row["auc"] for row in rows])
        print(
            f"{planes} plane(s), {observer}: AUC {np.mean([row['auc'] for row in rows]):.3f}, covered "
            f"{np.mean([row['auc_low'] < truth < row['auc_high'] for row in rows]):.1%}, called different "
            f"{np.mean([row['verdict'] in ('better', 'worse') for row in tests]):.1%}, p < 0.05 in "
            f"{np.mean([row['p'] < 0.05 for row in tests]):.1%}; variance raised "
            f"{np.mean([row['variance_inflation'] for row in rows]):.2f} times; {refused} refused"
        )
