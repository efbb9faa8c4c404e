"""How often the interval of a dose saving covers a known truth.

    python benchmarks/dose_coverage.py [STUDIES]

A version has 0.6 times the reference's noise variance, so it saves 40% of the dose. The images are white noise with a
disc, whose d' at full dose is that of a CT insert. They go through `dprime.evaluate`, as a user's scans would.
"""

import sys

import numpy as np

import dprime as dp

DOSES, VARIANCE, FULL_DOSE_DPRIME = (25, 50, 75, 100), 0.6, 3.0
DISC = np.hypot(*np.indices((12, 12)) - 6) <= 2.5
SIGNAL = FULL_DOSE_DPRIME * DISC / np.sqrt(DISC.sum())


def savings(cases, paired, seed):
    """Paired versions share most of their noise, as a denoiser's input and output do."""
    random, images = np.random.default_rng([cases, paired, seed]), {}
    for dose in DOSES:
        first, other = random.normal(size=(2, 2, cases, 12, 12)) * np.sqrt(100 / dose)
        second = 0.9 * first + np.sqrt(0.19) * other if paired else other
        images["fbp", dose], images["mine", dose] = first, np.sqrt(VARIANCE) * second
    absent, present = ({key: noise[label] + label * SIGNAL for key, noise in images.items()} for label in (0, 1))
    return dp.evaluate(absent, present, signal=SIGNAL, observers=["lg_cho", "npw"], paired=paired).doses


if __name__ == "__main__":
    studies, shares = int(*sys.argv[1:] or [200]), []
    print("| Cases a class | Paired | Observer | Covers 40% | Has an estimate | Its median | Median width |")
    for cases, paired in ((50, False), (200, False), (200, True), (1000, True)):
        for rows in zip(*(savings(cases, paired, seed) for seed in range(studies)), strict=True):
            estimate, low, high = (
                np.array([row[f"dose_saving{end}"] for row in rows], float) for end in ("", "_low", "_high")
            )
            shares.append(np.mean(~((low > 1 - VARIANCE) | (high < 1 - VARIANCE))))  # an open end excludes nothing
            numbers = shares[-1], np.isfinite(estimate).mean(), np.nanmedian(estimate), np.nanmedian(high - low)
            print(f"| {cases} | {paired} | {rows[0]['observer']} |", *(f"{each:.1%} |" for each in numbers), flush=True)
    sys.exit(0 if min(shares) >= 0.92 else "The least coverage allowed is 92%.")
