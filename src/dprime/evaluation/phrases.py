"""The sentences of a methods paragraph that say what each component is, and how scores were analysed."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from dprime.core.words import name_of
from dprime.io.records import Settings
from dprime.observers.channels import PIXELS_PER_DEGREE

Rows = Sequence[Mapping[str, Any]]
EYE = "the eye filter f^{alpha:g} exp(−{beta:g} f^{gamma:g}), f in cycles a degree"
CHO = "a channelised Hotelling observer with "
# What each kind is. Braces take its settings.
PHRASES = {
    "clustered_lumpy": "clustered lumpy backgrounds of {size} × {size} pixels, with a mean of {clusters:g} clusters "
    "of {blobs_per_cluster:g} blobs",
    "power_law": "Gaussian noise of {height} × {width} pixels with a 1/f^{exponent:g} power spectrum",
    "breast_phantom": "simulated tomosynthesis slices of stand-in breast phantoms",
    "label_volume": "simulated tomosynthesis slices of one label volume",
    "slices": "imported slices",
    "images": "patches of {size} × {size} pixels from the authors' own images",
    "bicubic": "bicubic interpolation",
    "wiener": "a Wiener filter of {kernel} × {kernel} pixels",
    "external": "a model that was run on exported images",
    "rayleigh": "a line of length {length} pixels, to be told from two points",
    "calcifications": "a cluster of calcifications of contrast {contrast[0]:g} to {contrast[1]:g}",
    "srcnn": "a {layers}-layer SRCNN with {filters} filters",
    "srgan": "an SRGAN with {blocks} residual blocks of {filters} filters",
    "hotelling": "the Hotelling observer",
    "regularised_hotelling": "a Hotelling observer regularised by truncating the covariance's singular values, with "
    "the threshold chosen on validation images",
    "gabor_cho": CHO + "one-octave Gabor channels at {frequencies} cycles a pixel, in {orientations} orientations "
    "and two phases",
    "laguerre_gauss_cho": CHO + "{channels} Laguerre-Gauss channels of {width}",
    "dog_cho": CHO + "{channels} difference-of-Gaussians channels (σ0 {sigma:g} cycles a pixel, ratio {ratio:g}, "
    "Q {bandwidth:g})",
    "npw": "the non-prewhitening observer",
    "npwe": f"the non-prewhitening observer with {EYE}, at {{viewing}}",
    "resnet": "a ResNet of {filters} filters and depth {blocks} in residual blocks",
    "prewhitening": "a scanning prewhitening filter that takes the {pooling} likelihood ratio over locations",
    "scanning_cho": "a scanning channelised Hotelling observer with Gabor channels at {frequencies} cycles a degree",
    "convnet": "a convolutional network with {filters} filters",
    "mask_rcnn": "Mask R-CNN with a ResNet-50 backbone (weights: {backbone})",
}
AUC = (
    "Performance is the Mann-Whitney area under the ROC curve (AUC), and d′ = √2 Φ⁻¹(AUC). Its 95% interval is a "
    "score interval from DeLong's variance"
)


def comparisons_sentence(subject: str, paired: bool, margin: float) -> str:
    return (
        f"{subject} by the {'paired' if paired else 'unpaired'} DeLong test, without correction for the number of "
        f"comparisons. Two were called equivalent if the interval of the change in d′ lay within ±{100 * margin:g}%, "
        "and else better or worse if that of the difference in AUC excluded zero."
    )


def observers_sentence(observers: Mapping[str, Settings]) -> str:
    return f"The observer{'s were' if len(observers) > 1 else ' was'} {named_phrases(observers)}."


def named_phrases(components: Mapping[str, Settings]) -> str:
    return listed((f"{phrase(each)} ({name_of(name)})" for name, each in components.items()), ";")


def phrase(settings: Settings) -> str:
    values = {key: in_words(value) if key in ("frequencies", "blocks") else value for key, value in settings.items()}
    if "width" in settings and "channels" in settings:
        widths = listed(dict.fromkeys(f"{each:.3g}" for each in settings.get("widths") or [settings["width"]] if each))
        values["width"] = f"width {widths} pixels" if widths else "a width fitted to the signal"
    if settings["kind"] == "npwe":
        values["viewing"] = f"{settings['pixels_per_degree'] or PIXELS_PER_DEGREE:g} pixels a degree"
        if settings.get("in_mm") and not settings["pixels_per_degree"]:
            values["viewing"] = f"{settings['mm_per_degree']:g} mm a degree"
    if settings["kind"] in PHRASES:
        text = PHRASES[settings["kind"]].format(**values)
    else:
        origin = next((settings[key] for key in ("source", "file") if settings.get(key)), None)
        text = (
            f"the authors' own {getattr(origin, '__name__', origin)}" if origin else settings["kind"].replace("_", " ")
        )
    if training := settings.get("training"):
        text += f", trained on {training['images']:,} images"
    if stage := settings.get("detection"):
        text += f", and then on MSE − w d′² for {name_of(stage['observer'])}, with w = {stage['weight']:g}"
    if share := settings.get("internal_noise"):
        text += f", with internal noise of {share:g} times each channel's variance"
    return text


def in_words(value: Any) -> str:
    return (
        ", ".join(map(in_words, value))
        if isinstance(value, list)
        else f"{value:.3g}"
        if isinstance(value, float)
        else str(value)
    )


def listed(items: Iterable[str], mark: str = ",", word: str = "and") -> str:
    *most, last = [*items] or [""]
    return f"{f'{mark} '.join(most)}{mark * (mark == ';')} {word} {last}" if most else last
