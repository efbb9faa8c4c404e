"""What the report's words mean. A report explains those that its own run uses."""

from collections.abc import Iterator, Mapping, Sequence

from dprime.core.words import name_of
from dprime.io.records import Settings
from dprime.report.findings import Tables

VERSIONS = {
    "hr": "the sharp reference images",
    "lr": "the degraded images, without restoration",
    "lr_wide": "a wider crop of the degraded images, with every pixel that a restorer sees",
    "fbp": "filtered backprojection, the usual reconstruction in CT",
    "zero_filled": "the plain reconstruction in MRI, with zeros for the samples that were skipped",
}
OBSERVERS = {  # by kind
    "npw": "The non-prewhitening observer weighs each pixel by the signal's own shape, and ignores the noise.",
    "npwe": "It weighs each pixel by the signal's own shape, seen through a model of the eye, and ignores the noise.",
    "laguerre_gauss_cho": (
        "A channelised Hotelling observer (CHO) applies a few filters, its channels, and learns the best weights for "
        "their outputs. These channels are round, which suits a round signal."
    ),
    "dog_cho": (
        "A channelised Hotelling observer (CHO) applies a few filters, its channels, and learns the best weights for "
        "their outputs. These channels are round bands of spatial frequency."
    ),
    "gabor_cho": (
        "A channelised Hotelling observer (CHO) applies a few filters, its channels, and learns the best weights for "
        "their outputs. These channels are stripes of several widths and directions, as in human vision."
    ),
    "scanning_cho": "A channelised Hotelling observer (CHO) with Gabor filters, which is tried at every location.",
    "hotelling": "The best weighted sum of all the pixels, learned from training images.",
    "regularised_hotelling": (
        "The best weighted sum of all the pixels, learned from training images. It leaves out the patterns of pixels "
        "that vary too little to be measured."
    ),
    "resnet": "A neural network that is trained to tell the two classes apart.",
    "convnet": "A small neural network of ours that is trained to search.",
    "mask_rcnn": "The neural network that the search paper trained to find lesions.",
    "prewhitening": (
        "It undoes the correlations of the noise, and then matches the lesion's shape at every location. “Ideal” "
        "weighs the evidence of all locations, which is the best that can be done in Gaussian noise, and every "
        "efficiency is against it. “Ideal (max)”, as in the search paper, takes the best location alone."
    ),
    "python": "An observer of your own.",
}
MEASURES = {  # each with the table and the column that must have a value for it to be used
    "AUC": (
        "detection",
        "auc",
        "The area under the ROC curve. It is the chance that the observer gives an image with the signal a higher "
        "score than one without. An AUC of 0.5 is guessing, and 1 is perfect.",
    ),
    "d′": (
        "detection",
        "dprime",
        "Detectability, said “d prime”. It is the AUC on another scale: how many standard deviations apart the scores "
        "of the two classes lie. A d′ of 0 is guessing, 1 is an AUC of 0.76, and 2 is an AUC of 0.92.",
    ),
    "MSE, PSNR and SSIM": (
        "fidelity",
        "psnr",
        "They say how near an image is to the reference image, pixel by pixel. They do not measure detection.",
    ),
    "Efficiency": (
        "detection",
        "efficiency",
        "The square of an observer's d′ over that of the ideal observer, which uses all the information in the "
        "measurement. No restorer can take any observer past that ceiling.",
    ),
    "Proportion correct (PC)": ("search", "pc", "The share of yes-or-no answers that are right."),
    "LROC area": (
        "search",
        "lroc_area",
        "Like the AUC, but a lesion counts as found only if the observer also points at it.",
    ),
    "False alarm": ("false_alarms", "false_alarms", "An image without the signal that an observer calls positive."),
}
FLAGS = {
    ("saturated", "True"): ("Saturated", "The AUC is over 0.99. So few cases are then missed that d′ is uncertain."),
    ("learned", "False"): (
        "Has not learned",
        "The observer is not clearly better than guessing on validation images, or the restorer is no better there "
        "than doing nothing. Such a result supports no claim.",
    ),
}


def versions_in_words(study: Settings) -> str:
    """What the study's unrestored versions are. A user's files may have any names, so they get no such words."""
    names = [] if study["has_files"] else [name for name in study["images"] if name in VERSIONS]
    return " ".join(f"{name_of(name)} means {VERSIONS[name]}." for name in names)


def terms(studies: Sequence[Settings], tables: Mapping[str, Tables]) -> Iterator[tuple[str, str]]:
    """Each term with its meaning."""
    yield "Observer", "A program that gives each image a score for how likely it is to hold the signal."
    for term, (table, column, meaning) in MEASURES.items():
        if any(row.get(column) for each in tables.values() for row in each[table]):
            yield term, meaning
    names: dict[str, list[str]] = {}
    for study in studies:
        for name, kind in study["observers"].items():
            names.setdefault(kind, []).append(name_of(name))
    yield from ((", ".join(dict.fromkeys(names[kind])), OBSERVERS[kind]) for kind in names if kind in OBSERVERS)
    for (column, value), entry in FLAGS.items():
        if any(row.get(column) == value for each in tables.values() for row in each["detection"]):
            yield entry
