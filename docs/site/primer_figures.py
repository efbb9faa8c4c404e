"""Draws the pictures of the primer into docs/figures. Every number in them is measured here."""

from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F

import dprime as dp
from dprime.core.figure_style import COLOURS, panels, show

FOLDER = Path(__file__).parents[1] / "figures"
CROP = 32
TASK = dp.Task(dp.ClusteredLumpy(size=48, clusters=20), dp.Disc(diameter=3, contrast=5.5))
SYSTEM = dp.ImagingSystem(sigma_g=5, hr_noise=False)
ABSENT, PRESENT = COLOURS["lr"], COLOURS["srcnn"]


def median_filter(images):
    windows = F.unfold(F.pad(images, (3, 3, 3, 3), mode="replicate"), 7)
    return windows.median(1).values.view(images.shape)


def psnr_misleads(versions, result):
    figure, (line,) = panels(1, 3, size=(2.7, 2.9))
    batches = {name: next(images.batches()) for name, images in versions.items()}
    truth = batches["The clean image"].images
    dprimes = {row["images"]: row["dprime"] for row in result.detection}
    window = {"vmin": truth[1].min() - 6, "vmax": truth[1].max() + 6}
    for axes, (name, batch) in zip(line, batches.items(), strict=True):
        show(axes, batch.images[1], **window)
        axes.annotate("", (CROP / 2 + 2, CROP / 2 + 2), (CROP / 2 + 8, CROP / 2 + 8), arrowprops={"color": "gold"})
        axes.set_title(name, fontsize="large")
        words = "A small lesion, at the arrow"
        if name in dprimes:
            psnr = dp.psnr(batch.images, truth, data_range=128).mean()
            words = f"PSNR {psnr:.0f} dB\nDetectability d′ {dprimes[name]:.1f}"
        axes.set_xlabel(words, fontsize="large")
    return figure


def scores_and_roc(scores):
    absent, present = (scores["lg_cho"][scores["label"] == label] for label in (0, 1))
    curve = dp.roc(scores["label"], scores["lg_cho"])
    figure, ((histogram, roc),) = panels(1, 2, size=(3.8, 2.9))
    absent, present = ((each - absent.mean()) / absent.std() for each in (absent, present))
    for values, colour, label in ((absent, ABSENT, "Without the lesion"), (present, PRESENT, "With it")):
        counts, *_ = histogram.hist(values, np.arange(-4, 6, 0.25), color=colour, alpha=0.6, label=label)
    top = 1.12 * counts.max()
    histogram.annotate("", (0, top), (present.mean(), top), arrowprops={"arrowstyle": "<->", "color": "black"})
    histogram.text(present.mean() / 2, 1.03 * top, f"d′ = {curve.dprime:.1f}", ha="center")
    histogram.set(xlabel="The observer's score, in standard deviations", ylabel="Images", ylim=(0, 1.45 * top))
    histogram.legend(frameon=False, ncols=2, loc="upper center", fontsize="small")
    thresholds = np.linspace(8, -5, 200)[:, None]
    false_alarms, hits = (absent > thresholds).mean(1), (present > thresholds).mean(1)
    roc.fill_between(false_alarms, hits, color="0.9")
    roc.plot(false_alarms, hits, color="black")
    roc.plot([0, 1], [0, 1], color="0.6", linestyle=":")
    roc.text(0.25, 0.65, f"AUC = {curve.auc:.2f}")
    roc.text(0.6, 0.5, "Guessing", color="0.4")
    roc.set(xlabel="Share of false alarms", ylabel="Share of lesions found", xlim=(0, 1), ylim=(0, 1.01), aspect=1)
    return figure


def verdicts():
    """A sketch, with made-up intervals."""
    examples = {"better": (6, 14), "equivalent": (-1.5, 3.5), "worse": (-13, -4), "undecided": (-8, 10)}
    figure, ((axes,),) = panels(1, 1, size=(5.2, 1.9))
    axes.axvspan(-5, 5, color="0.92")
    axes.axvline(0, color="0.5", linewidth=0.8)
    for place, (low, high) in enumerate(examples.values()):
        axes.errorbar((low + high) / 2, place, xerr=(high - low) / 2, marker="o", capsize=3, color=ABSENT)
    axes.set_yticks(range(len(examples)), list(examples))
    axes.set(xlabel="Change in d′ (%). The grey band is the margin.", ylim=(3.6, -0.6))
    return figure


if __name__ == "__main__":
    with torch.no_grad():
        truth, noisy = (dp.simulate(TASK, SYSTEM, resolution=each) for each in ("hr", "lr"))
        sets = {
            "The clean image": truth,
            "The noisy image": noisy,
            "After a median filter": noisy.restored(median_filter),
        }
        sets = {name: each.crop(CROP) for name, each in sets.items()}
        found = dp.evaluate(
            {name: each for name, each in sets.items() if each is not sets["The clean image"]}, stop_early=False
        )
    print(found)
    figures = {
        "psnr_misleads": psnr_misleads(sets, found),
        "scores_and_roc": scores_and_roc(found.scores["After a median filter"]),
        "verdicts": verdicts(),
    }
    for name, figure in figures.items():
        figure.savefig(FOLDER / f"{name}.png", dpi=110, bbox_inches="tight")
