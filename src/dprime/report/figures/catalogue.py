"""Every figure: its file's name, what it is drawn from, and its caption."""

from dataclasses import dataclass
from typing import Any

TABLES, IMAGES = ("studies",), ("measured", "restored")
SEARCH = (*IMAGES, "linear_observers", "scores")
PAIRED = (
    "Below is the change in d′ from LR on the same cases. Super-resolution helps where that is above zero, and a "
    "change within the grey band counts as none. Its intervals are widened, so that all of the study's hold together."
)
EXAMPLES = (
    "One test case in each version: whole, enlarged at the centre, and there with the local mean taken out to "
    "show the detail."
)
TRAINING = (
    "The ResNet observer's AUC on validation images as it trains. A curve that has levelled off would gain little from "
    "more steps. Dots mark the weights that were kept."
)
INTERVALS = "Bars are 95% intervals. A cross marks a result whose observer or network has not learned."
FREQUENCIES = (
    "Why detection changes. The noise power says how much noise and background each spatial frequency carries. The "
    "signal transfer says what share of the signal reaches the image there. A frequency helps an observer in "
    "proportion to the squared transfer over the noise power. Any bars are 95% intervals."
)
DOSES = f"Each observer's d′ against the dose, with PSNR and SSIM where there are noise-free images. {INTERVALS}"
ACCELERATIONS = (
    f"Each observer's d′, and PSNR and SSIM, against the true acceleration: pixels over samples. {INTERVALS}"
)
SIGNAL = (
    "What the observer looks for. Above is one test case of class 1, as the observer sees it. Below is the signal "
    "alone: the mean of class 1 less the mean of class 0, with red above zero and blue below."
)
VERDICT = (
    "Each version's detectability d′, for the leading observer. Bars are 95% intervals. Any second panel has the "
    "change "
    "from the baseline on the same cases, which is far more certain. A change within the grey band counts as none."
)
NUMBERS = {  # the table that each drawing function reads
    **dict.fromkeys(("auc", "auc_by_blocks", "auc_by_training_set", "auc_of_any_study"), "detection"),
    **dict.fromkeys(("verdicts", "doses", "accelerations"), "detection"),
    **dict.fromkeys(("fidelity", "mse"), "fidelity"),
    **dict.fromkeys(("image_spectra", "channel_spectra"), "spectra"),
    **dict.fromkeys(("changes", "psnr_against_auc"), "tradeoffs"),
    "frequencies": "frequencies",
    "observer_training": "training",
    "performance": "search",
    "curves": "search_curves",
    "readers": "readers",
}


@dataclass(frozen=True)
class Figure:
    name: str
    study: str
    draw: str  # module:function, within dprime.report
    needs: tuple[str, ...]  # the stages whose outputs it reads
    caption: str
    # A kind of restorer or observer that the study must have: "restorer" for any, and "network" for one of ours.
    requires: str = ""

    @property
    def table(self) -> str | None:
        """The table that has its numbers, if it shows any."""
        return NUMBERS.get(self.draw.partition(":")[2])


# A paper's study is drawn as in the paper while it has the paper's task and variables.
PAPER_DESIGNS = {
    "signal_length": ("rayleigh", {"signal_length"}),
    "network_depth": ("rayleigh", {"layers"}),
    "observer_capacity": ("calcifications", {"blocks", "training_images"}),
}
FIGURES = (
    Figure(
        "auc_by_length",
        "signal_length",
        "figures.curves:auc",
        TABLES,
        "How well each observer tells a line from two points, against the signal's length. An AUC of 0.5 is guessing. "
        f"{PAIRED} {INTERVALS}",
    ),
    Figure(
        "fidelity_by_length",
        "signal_length",
        "figures.curves:fidelity",
        TABLES,
        "How close whole images are to the HR ones. Lower MSE, and higher PSNR and SSIM, are better. "
        "The 95% intervals of the means are mostly smaller than the markers.",
        "restorer",
    ),
    Figure(
        "rayleigh_task",
        "signal_length",
        "papers.stimuli:rayleigh_task",
        (),
        "How a case is made. A background receives two points or a line at its centre; the LR image is that, blurred, "
        "plus noise. The signal is far fainter than the background, so it is not seen in the sum.",
    ),
    Figure(
        "rayleigh_signals",
        "signal_length",
        "papers.stimuli:rayleigh_signals",
        (),
        "The two signals at each length, enlarged. At short lengths they are nearly the same.",
    ),
    Figure(
        "rayleigh_examples",
        "signal_length",
        "figures.pictures:examples",
        IMAGES,
        EXAMPLES,
    ),
    Figure(
        "gabor_channels",
        "signal_length",
        "papers.stimuli:gabor",
        (),
        "The channels through which the channelised observer sees an image, at the size of its crop. "
        "Red is positive and blue negative. The lowest bands are wider than the crop.",
        "gabor_cho",
    ),
    Figure(
        "rho_templates",
        "signal_length",
        "figures.pictures:rho_templates",
        ("linear_observers",),
        "The weights that the regularised Hotelling observer gives each pixel, as the threshold λ falls. A large λ "
        "leaves out "
        "the signal's detail, and a small one lets in noise. The last column was chosen on validation data. Each "
        "has its own colour scale.",
        "regularised_hotelling",
    ),
    Figure(
        "restorer_networks",
        "signal_length",
        "papers.diagrams:restorers",
        ("restorers",),
        "The super-resolution networks that ran. A convolution is labelled with its size and its number of filters.",
        "network",
    ),
    Figure(
        "rayleigh_observer",
        "signal_length",
        "papers.diagrams:observer",
        ("network_observers",),
        "The ResNet that approximates the ideal observer, with the depths that validation data chose.",
        "resnet",
    ),
    Figure(
        "rayleigh_training",
        "signal_length",
        "figures.training:observer_training",
        ("network_observers",),
        f"{TRAINING} It starts as a linear observer, so the curves show what it has gained on that.",
        "resnet",
    ),
    Figure(
        "srgan_spectrum",
        "signal_length",
        "figures.training:adversarial_spectrum",
        ("restorers",),
        "What the adversarial stage does to the power spectrum of validation images. A network that is trained on MSE "
        "leaves out the fine noise of HR images, and a GAN puts some of it back. There is a line for each condition's "
        "network.",
        "srgan",
    ),
    Figure(
        "auc_by_depth",
        "network_depth",
        "figures.curves:auc",
        TABLES,
        "Detection on super-resolved images against the network's depth. The blue band is the result on LR images. "
        f"{PAIRED} {INTERVALS}",
    ),
    Figure(
        "mse_by_depth",
        "network_depth",
        "figures.curves:mse",
        TABLES,
        "MSE against the network's depth, with 95% intervals. The paper's printed value for LR is shown beside ours.",
        "restorer",
    ),
    Figure(
        "image_spectra",
        "network_depth",
        "papers.spectra:image_spectra",
        TABLES,
        "Singular values of the images' covariance, relative to the largest. A curve that falls further is harder "
        "to invert: "
        "the network has suppressed variation in those directions.",
        "regularised_hotelling",
    ),
    Figure(
        "channel_spectra",
        "network_depth",
        "papers.spectra:channel_spectra",
        TABLES,
        "Singular values of the covariance of the Gabor channels' outputs, relative to the largest.",
        "gabor_cho",
    ),
    Figure(
        "auc_by_blocks",
        "observer_capacity",
        "figures.curves:auc_by_blocks",
        TABLES,
        f"Detection of a calcification cluster against the observer's depth. {PAIRED} {INTERVALS}",
    ),
    Figure(
        "auc_by_training_set",
        "observer_capacity",
        "figures.curves:auc_by_training_set",
        TABLES,
        "Detection of a calcification cluster against the size of the observer's training set. If several depths "
        f"ran at every size, each point is of the one that was best on validation data. {INTERVALS}",
    ),
    Figure(
        "calcification_examples",
        "observer_capacity",
        "figures.pictures:examples",
        IMAGES,
        "One test case with a cluster, in each version: whole, enlarged at the centre, and there with the local "
        "mean taken out to show the detail.",
    ),
    Figure(
        "calcification_observer",
        "observer_capacity",
        "papers.diagrams:observer",
        ("network_observers",),
        "The ResNet observer of the calcification task, with the depths that ran.",
        "resnet",
    ),
    Figure(
        "calcification_training",
        "observer_capacity",
        "figures.training:observer_training",
        ("network_observers",),
        TRAINING,
        "resnet",
    ),
)


def _search_figures(study: str, matched: bool) -> list[Figure]:
    performance = "How often each observer answers rightly, all at the same lesion amplitude. "
    if matched:
        performance = (
            "The lesion amplitude that each observer needs to reach the same proportion correct (lower is better), "
            "and its efficiency: the square of the ideal observer's amplitude over its own. "
        )
    if study in ("search_noise", "search_breast"):
        performance += "Open circles are the paper's published values, from other images. "
    curves = (
        "Proportion correct against the lesion's amplitude, where that was varied, and the localisation ROC at the "
        "reference amplitude: how often a lesion is both called and pointed at, against false alarms. "
    )
    stimuli = (
        "A test case with each lesion (circled) at its reference amplitude, whole and enlarged; the lesion's mean "
        "image; and the noise power spectrum, with its exponent β measured over the shaded band."
    )
    templates = "The templates that the scanning observers slide over the image. Red is positive and blue negative."
    responses = (
        "For each observer, a typical hit, miss and false alarm at the reference amplitude. The circle is the lesion. "
        "Yellow marks strong evidence and red weaker evidence, on one scale for an observer's three cases. Where the "
        "observer says yes, a cross shows where it points. In a miss it says no, though the lesion may draw some "
        "evidence."
    )
    return [
        Figure(f"{study}_performance", study, "figures.search_curves:performance", TABLES, performance + INTERVALS),
        Figure(f"{study}_curves", study, "figures.search_curves:curves", TABLES, curves.strip()),
        Figure(f"{study}_stimuli", study, "figures.search_pictures:stimuli", SEARCH, stimuli),
        Figure(f"{study}_templates", study, "figures.search_pictures:templates", SEARCH, templates, "scanner"),
        Figure(f"{study}_responses", study, "figures.search_pictures:responses", SEARCH, responses),
    ]


def _general_figures(study: str, settings: dict[str, Any], variables: set[str]) -> list[Figure]:
    images = {*settings["designs"][study]["images"]}
    compares = "lr" in images and bool(images & settings["restorers"].keys())
    figures: list[tuple[str, str, tuple[str, ...], str]]
    figures = [
        ("dprime", "figures.verdicts:verdicts", TABLES, VERDICT),
        ("auc", "figures.curves:auc_of_any_study", TABLES, f"Each observer's AUC in each condition. {INTERVALS}"),
    ]
    for variable, caption in (("dose", DOSES), ("acceleration", ACCELERATIONS)):
        if variable in variables and len(settings["designs"][study]["vary"][variable]) > 1:
            figures = [(variable, f"figures.doses:{variable}s", TABLES, caption)]
    if compares and "shift" in variables:
        caption = (
            "What a restorer does to images unlike those that it was trained on: the change from LR on the same cases, "
            "in PSNR and in AUC. False alarms are those of an observer trained on HR images, at the threshold that "
            "gives the rate of the grey line on them. Bars are 95% intervals."
        )
        figures = [("changes", "figures.tradeoffs:changes", TABLES, caption), *figures]
    elif compares and "detection_weight" in variables:
        caption = (
            "Detection against fidelity, as the detection loss gains weight (the number at each point). The dashed "
            "line is the best observer of LR images, on validation data, when given all that the network sees. The "
            f"ideal observer is at least that good, and no restorer can take an observer past the ideal. {INTERVALS}"
        )
        figures = [("tradeoff", "figures.tradeoffs:psnr_against_auc", TABLES, caption)]
    else:
        figures.append(("examples", "figures.pictures:examples", IMAGES, EXAMPLES))
    figures.insert(1, ("signal", "figures.pictures:signal", IMAGES, SIGNAL))
    if compares and "hr" in images and "hr" in settings["designs"][study]["vary"].get("trained_on", []):
        caption = (
            "The worst hallucination of each restored version: of the class 0 cases that are rightly called so on HR, "
            "the one that scores highest once restored. The local mean is taken out, and each picture has its own "
            "grey scale. Each number is the score's "
            "distance from the threshold, in SDs of HR's class 0 scores; above zero, the case is called class 1."
        )
        figures.append(("worst_cases", "figures.hallucinations:worst_cases", (*IMAGES, "scores"), caption))
    return [Figure(f"{study}_{name}", study, draw, needs, caption) for name, draw, needs, caption in figures]


def figures_of(study: str, settings: dict[str, Any], variables: set[str]) -> list[Figure]:
    design = settings["designs"][study]
    if settings["tasks"][design["task"]]["kind"] == "search":
        matched = any(lesion["matched_pc"] for lesion in settings["tasks"][design["task"]]["lesions"].values())
        scans = any("training" not in settings["search_observers"][name] for name in design["observers"])
        return [figure for figure in _search_figures(study, matched) if scans or not figure.requires]
    spectra = Figure(f"{study}_frequencies", study, "figures.frequencies:frequencies", TABLES, FREQUENCIES)
    if PAPER_DESIGNS.get(study) != (settings["tasks"][design["task"]]["signal"]["kind"], variables):
        return [*_general_figures(study, settings, variables), spectra]
    kinds = {"", *(settings["observers"][name]["kind"] for name in design["observers"])}
    kinds |= {"restorer" for name in design["images"] if name in settings["restorers"]}
    restorers = [settings["restorers"].get(name, {}).get("kind") for name in design["images"]]
    kinds |= {"network" for kind in restorers if kind in ("srcnn", "srgan")} | {*restorers}
    return [figure for figure in FIGURES if figure.study == study and figure.requires in kinds] + [spectra]
