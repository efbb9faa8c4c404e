"""How often the 95% intervals of `dprime roc` cover the true AUC, and the true difference of two."""

import numpy as np
from scipy.special import ndtr, ndtri

from dprime import compare, roc

STUDIES = 2000


def coverage(cases, auc, sd_present, interval, random):
    labels = np.repeat([0, 1], cases)
    shift = ndtri(auc) * np.hypot(1, sd_present)
    weaker = ndtr(0.8 * ndtri(auc))
    hits = np.zeros(3)
    for _ in range(STUDIES):
        noise = random.multivariate_normal([0, 0], [[1, 0.7], [0.7, 1]], 2 * cases).T * np.where(labels, sd_present, 1)
        first, second = (
            roc(labels, n + s * shift * labels, interval=interval) for n, s in zip(noise, (1, 0.8), strict=True)
        )
        pair = compare(first, second)
        hits += (
            first.auc_low <= auc <= first.auc_high,
            pair.low <= auc - weaker <= pair.high,
            first.auc_low == first.auc_high,
        )
    return 100 * hits / STUDIES


if __name__ == "__main__":
    random = np.random.default_rng(0)
    print("SD present  cases  AUC  | score: AUC, difference, zero width | delong: the same (%)")
    for sd_present in (1, 2):
        for cases in (10, 25, 100, 1000):
            for auc in (0.75, 0.90, 0.98):
                cells = [coverage(cases, auc, sd_present, kind, random) for kind in ("score", "delong")]
                print(
                    f"{sd_present:10} {cases:6} {auc:5.2f} |",
                    " | ".join(" ".join(f"{x:6.1f}" for x in cell) for cell in cells),
                )
