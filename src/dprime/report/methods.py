"""A methods paragraph, from the settings that ran."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from dprime.config.nested import merged, nested
from dprime.formats import Settings
from dprime.observers.channels import PIXELS_PER_DEGREE
from dprime.plan.conditions import VARIABLES
from dprime.statistics.cross_validation import RESHAPED
from dprime.words import name_of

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


class Varied(float):
    """A setting that takes several values, and is written as all of them."""

    values: Sequence[float]

    def __format__(self, form: str) -> str:
        return _listed((format(each, form) for each in self.values), word="or")


def study_methods(config: Settings, study: str, detection: Rows) -> str:
    """`detection` has the rows of all studies."""
    design = config["designs"][study]
    settings = merged(config, design["settings"])
    for variable, values in design["vary"].items():
        if _are_numbers(values):
            varied = Varied(max(values))
            varied.values = values
            settings = merged(settings, nested(VARIABLES.get(variable, variable).format(task=design["task"]), varied))
    task = settings["tasks"][design["task"]]
    rows = [row for row in detection if row["study"] == study and not row.get("n_readers")]
    if task["kind"] == "images":
        observers = {name: settings["observers"][name] for name in design["observers"]}
        text = own_images_methods(observers, rows, paired=task["paired"], margin=settings["margin"])
        fidelity = " MSE, PSNR and SSIM are of whole images against {reference}, with a data range of {data_range:g}."
        return text + (fidelity.format(**task) if task["reference"] else "")
    return " ".join(_simulated(settings, design, task, rows))


def own_images_methods(observers: Mapping[str, Settings], rows: Rows, *, paired: bool, margin: float) -> str:
    sizes = {
        row["images"]: f"{row['n_absent']} signal-absent and {row['n_present']} signal-present cases"
        for row in reversed(rows)
    }
    sizes = dict(reversed(sizes.items()))
    trained = list(dict.fromkeys(row["observer"] for row in rows if int(row["trained_weights"])))
    parts = [f"Detection was assessed with dprime on {_listed(f'{size} ({name})' for name, size in sizes.items())}."]
    signals = {row.get("region"): row["signal_used"] for row in rows}
    for region, signal in signals.items():
        parts.append(f"The signal{f' of {region}' if len(signals) > 1 else ''} was {signal}.")
    if any(str(row["level_removed"]) == "True" for row in rows):
        parts.append("The classes differed in level, so the mean of its own surround was taken from each region.")
    widths = {
        name: [float(row["channel_width"]) for row in rows if row["observer"] == name and row.get("channel_width")]
        for name in observers
    }
    in_mm = any(row.get("pixel_mm") for row in rows)
    parts.append(
        _observers({name: each | {"widths": widths[name], "in_mm": in_mm} for name, each in observers.items()})
    )
    parts.append(f"{AUC}, with regions of one image or case as a cluster (Obuchowski).")
    if any(float(row["variance_inflation"]) > 1 for row in rows):
        parts.append(
            "Neighbouring images were correlated. The variance was raised by the factor that their pixels' "
            "autocorrelation implies, and no observer was trained on the neighbours of its test images."
        )
    if trained:
        parts.append(
            f"Observers that learn ({', '.join(trained)}) were tested by five-fold cross-validation, repeated on "
            "small sets, with each case wholly in one fold; their intervals add a jackknife estimate of the variance "
            "from training."
        )
        if any(float(row["learned_signal_share"]) for row in rows):
            parts.append(
                "In a fold whose training cases had a mean difference of another shape than the known signal "
                f"(Hotelling's T², p < {RESHAPED:g}), a CHO used that difference instead."
            )
    if len(sizes) > 1:
        parts.append(_comparisons(f"Each version was compared with {next(iter(sizes))}", paired, margin))
    return " ".join(parts)


def _simulated(settings: Settings, design: Settings, task: Settings, rows: Rows) -> Iterable[str]:
    is_search = task["kind"] == "search"
    background = _phrase(task.get("background") or settings["background"])
    aim = "a lesion at an unknown place" if is_search else _phrase(task["signal"])
    yield f"The study was run with dprime (seed {settings['seed']}). The signal was {aim}. It lay in {background}."
    if design["vary"]:
        varied = (f"{name} ({', '.join(map(_plain, values))})" for name, values in design["vary"].items())
        yield f"It combined all values of {_listed(varied)}."
    if design["shifts"]:
        yield f"Restorers were also tested, without retraining, under the shifts {_listed(design['shifts'])}."
    system = task["degradation"]
    if design["images"] != ["hr"]:
        blur = f"blurred by a Gaussian of SD {system['blur_sd']:g} pixels" * (system["blur_sd"] > 0)
        shrunk = f"downsampled by {system['downsampling']}" * (system["downsampling"] > 1)
        shrunk += f" ({system['resampling']})" if shrunk and "resampling" in system else ""
        yield f"Low-resolution images were {_listed(filter(None, [blur, shrunk])) or 'not blurred'}."
    if system["sigma_p"] or system["sigma_g"]:
        gain = system.get("noise_gain", 1)
        more = f", and {gain:g} times that SD at low resolution" * (gain != 1)
        yield f"A pixel of value f had noise of variance {system['sigma_p']:g}² f + {system['sigma_g']:g}²{more}."
    if restorers := {name: settings["restorers"][name] for name in design["images"] if name in settings["restorers"]}:
        yield f"The images were restored by {_each(restorers)}."
    group = settings["search_observers" if is_search else "observers"]
    shared = {"pixels_per_degree": task["pixels_per_degree"]} if is_search else {}
    yield _observers({name: group[name] | shared for name in design["observers"]})
    if not is_search:
        yield f"Observers saw the central {task['crop']} × {task['crop']} pixels."
        if "lr_wide" in design["images"]:
            yield "As a control, they also saw all the low-resolution pixels that a restorer's crop depends on."
        if "trained_on" not in design["vary"]:
            taught = {"own": "the version that it read", "hr": "high-resolution images"}
            yield f"Each observer was trained on {taught[settings['observers_trained_on']]}."
        if any("training" not in group[name] for name in design["observers"]):
            linear = settings["linear_training"]
            twins = f", and mean differences from {linear['twins']:,} pairs that shared background and noise"
            used = twins * (linear["mean_difference"] == "twins")
            yield f"Covariances came from {linear['images']:,} training images{used}."
    tested = sorted({int(row["n_absent"]) + int(row["n_present"]) for row in rows})
    yield (
        "All choices were made on validation cases, and results are from "
        f"{' or '.join(f'{each:,}' for each in tested)} "
        "separate test cases."
    )
    if is_search:
        yield "Proportion correct is at a threshold chosen on the validation cases, with bootstrap intervals."
    yield f"{AUC}, and leaves out the variation between trainings."
    if len(design["images"]) > 1:
        yield _comparisons("Versions were compared", True, settings["margin"])


def _comparisons(subject: str, paired: bool, margin: float) -> str:
    return (
        f"{subject} by the {'paired' if paired else 'unpaired'} DeLong test, without correction for the number of "
        f"comparisons. Two were called equivalent if the interval of the change in d′ lay within ±{100 * margin:g}%, "
        "and else better or worse if that of the difference in AUC excluded zero."
    )


def _observers(observers: Mapping[str, Settings]) -> str:
    return f"The observer{'s were' if len(observers) > 1 else ' was'} {_each(observers)}."


def _each(components: Mapping[str, Settings]) -> str:
    return _listed((f"{_phrase(each)} ({name_of(name)})" for name, each in components.items()), ";")


def _phrase(settings: Settings) -> str:
    values = {key: _plain(value) if key in ("frequencies", "blocks") else value for key, value in settings.items()}
    if "width" in settings and "channels" in settings:
        widths = _listed(dict.fromkeys(f"{each:.3g}" for each in settings.get("widths") or [settings["width"]] if each))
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


def _are_numbers(values: Sequence[Any]) -> bool:
    return all(type(each) in (int, float) for each in values)


def _plain(value: Any) -> str:
    return (
        ", ".join(map(_plain, value))
        if isinstance(value, list)
        else f"{value:.3g}"
        if isinstance(value, float)
        else str(value)
    )


def _listed(items: Iterable[str], mark: str = ",", word: str = "and") -> str:
    *most, last = [*items] or [""]
    return f"{f'{mark} '.join(most)}{mark * (mark == ';')} {word} {last}" if most else last
