"""A methods paragraph, from the settings that ran."""

from collections.abc import Iterable, Sequence
from typing import Any

from dprime.core.nested import merged, nested
from dprime.evaluation.methods import own_images_methods
from dprime.evaluation.phrases import (
    AUC,
    Rows,
    comparisons_sentence,
    in_words,
    listed,
    named_phrases,
    observers_sentence,
    phrase,
)
from dprime.io.records import Settings
from dprime.report.variables import VARIABLES


class Varied(float):
    """A setting that takes several values, and is written as all of them."""

    values: Sequence[float]

    def __format__(self, form: str) -> str:
        return listed((format(each, form) for each in self.values), word="or")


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


def _simulated(settings: Settings, design: Settings, task: Settings, rows: Rows) -> Iterable[str]:
    is_search = task["kind"] == "search"
    background = phrase(task.get("background") or settings["background"])
    aim = "a lesion at an unknown place" if is_search else phrase(task["signal"])
    yield f"The study was run with dprime (seed {settings['seed']}). The signal was {aim}. It lay in {background}."
    if design["vary"]:
        varied = (f"{name} ({', '.join(map(in_words, values))})" for name, values in design["vary"].items())
        yield f"It combined all values of {listed(varied)}."
    if design["shifts"]:
        yield f"Restorers were also tested, without retraining, under the shifts {listed(design['shifts'])}."
    system = task["degradation"]
    if design["images"] != ["hr"]:
        blur = f"blurred by a Gaussian of SD {system['blur_sd']:g} pixels" * (system["blur_sd"] > 0)
        shrunk = f"downsampled by {system['downsampling']}" * (system["downsampling"] > 1)
        shrunk += f" ({system['resampling']})" if shrunk and "resampling" in system else ""
        yield f"Low-resolution images were {listed(filter(None, [blur, shrunk])) or 'not blurred'}."
    if system["sigma_p"] or system["sigma_g"]:
        gain = system.get("noise_gain", 1)
        more = f", and {gain:g} times that SD at low resolution" * (gain != 1)
        yield f"A pixel of value f had noise of variance {system['sigma_p']:g}² f + {system['sigma_g']:g}²{more}."
    if restorers := {name: settings["restorers"][name] for name in design["images"] if name in settings["restorers"]}:
        yield f"The images were restored by {named_phrases(restorers)}."
    group = settings["search_observers" if is_search else "observers"]
    shared = {"pixels_per_degree": task["pixels_per_degree"]} if is_search else {}
    yield observers_sentence({name: group[name] | shared for name in design["observers"]})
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
        yield comparisons_sentence("Versions were compared", True, settings["margin"])


def _are_numbers(values: Sequence[Any]) -> bool:
    return all(type(each) in (int, float) for each in values)
