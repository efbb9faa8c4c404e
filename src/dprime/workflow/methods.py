"""The part of a simulated study's methods paragraph that its settings tell."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from dprime.core.nested import leaves, with_value
from dprime.core.words import in_figures, list_in_words
from dprime.evaluation.doses import DOSE_METHODS
from dprime.evaluation.methods import named_phrases, observers_sentence
from dprime.objects.field_background import as_fields
from dprime.objects.lesions import Lesions
from dprime.observers.networks import NetworkObserver
from dprime.report.variables import VARIABLES
from dprime.workflow.adjustments import adjusted
from dprime.workflow.chain import Chain
from dprime.workflow.conditions import Condition, linear_observer, study_settings
from dprime.workflow.config.schema import Config
from dprime.workflow.search_chain import SearchChain

VARIABLE_NAMES = {
    "layers": "the number of layers",
    "blocks": "the number of residual blocks",
    "training_images": "the number of training images",
    "insert": "the insert's diameter",
    "trained_on": "whether observers were trained on the version that they read or on HR images",
}


class Varied(float):
    """A setting that takes several values, and is written as all of them."""

    values: Sequence[float]

    def __format__(self, form: str) -> str:
        return list_in_words((format(each, form) for each in self.values), word="or")


def chain_of_study(config: Config, study: str) -> Chain:
    """One that stands for all of a study's conditions in words, since each variable has all its values."""
    design, config = config.designs[study], adjusted(study_settings(config, study), study)
    for variable, values in design.vary.items():
        key = VARIABLES.get(variable, variable).format(task=design.task)
        if all(type(each) in (int, float) for each in values):
            varied = Varied(max(values))
            varied.values = values
            config = with_value(config, key, varied)
    condition = Condition(study, design.task, "hr", design.observers[0], {}, {}, config, config)
    return (SearchChain if condition.is_search else Chain)(condition, 0)


def task_in_words(chain: Chain) -> str:
    """In one sentence, for the opening of the report."""
    place = "anywhere in" if chain.condition.is_search else "in"
    signal, background = chain.task.signal.describe(), chain.task.background.describe()
    return f"The task is to detect {signal}, {place} {background}."


def design_paragraphs(chain: Chain, caveats: Sequence[str]) -> list[str]:
    """On the images, on the restorers, and on the observers. `caveats` say what is a stand-in."""
    paragraphs = [*_images(chain), *caveats], _restorers(chain), _observers(chain)
    return [" ".join(sentences) for sentences in paragraphs]


def _images(chain: Chain) -> Iterator[str]:
    config, task = chain.condition.config, chain.condition.task_settings
    design = config.designs[chain.condition.study]
    sentences = chain.simulation.describe()
    if chain.condition.is_search and len(design.vary.get("signal", ())) > 1:  # the chain has only the first lesion
        sentences[2:2] = Lesions(lesions=dict(task.lesions)).describe_details()
    yield from dict.fromkeys(sentences)
    if design.images != ["hr"] or task.degradation.reference_noise_variance != 0:
        yield task.degradation.for_task(chain.task).describe()
    varied = [f"{_variable(name)} ({in_figures(values)})" for name, values in design.vary.items() if len(values) > 1]
    if design.cross_at:
        centre = list_in_words(f"{_variable(name)} at {value}" for name, value in design.cross_at.items())
        yield f"The study varied {list_in_words(varied)} one at a time, starting from {centre}."
    elif varied:
        yield f"The study varied {list_in_words(varied)}{', in every combination' if len(varied) > 1 else ''}."


def _variable(name: str) -> str:
    return f"the setting {name}" if "." in name else VARIABLE_NAMES.get(name, f"the {name.replace('_', ' ')}")


def _restorers(chain: Chain) -> Iterator[str]:
    config, task = chain.condition.config, chain.condition.task_settings
    design = config.designs[chain.condition.study]
    restorers = {name: config.restorers[name] for name in design.images if name in config.restorers}
    if not restorers:
        return
    yield f"The images were restored by {named_phrases(restorers)}."
    if others := chain.task.background.for_restorers():
        yield f"Whatever was trained or fitted to restore them learned from other objects: {others.describe()}."
    if any(getattr(each, "training", None) for each in restorers.values()):
        yield "Training minimised the MSE from the reference images, and kept the weights that were best on validation."
        yield "Comparisons are of one training of each restorer, which they treat as fixed."
    if design.shifts:
        changes = (f"{name} ({_changes(shift)})" for name, shift in design.shifts.items())
        yield f"Restorers were also tested, without retraining, under the shifts {list_in_words(changes)}."
    yield (
        f"MSE, PSNR and SSIM were averaged over up to {task.fidelity_images:,} whole test images, against the "
        f"reference images and with a data range of {config.data_range:g}."
    )


def _changes(shift: Mapping[str, Any]) -> str:
    return ", ".join(f"{key.rpartition('.')[2]} {value}" for key, value in leaves(shift))


def _observers(chain: Chain) -> Iterator[str]:
    condition, config = chain.condition, chain.condition.config
    design, task = config.designs[condition.study], condition.task_settings
    yield observers_sentence({name: condition.observers[name] for name in design.observers})
    if condition.is_search:
        size = " × ".join(map(format, as_fields(condition.background).sides))
        images = f"images of {size} pixels" if size else "whole images"
        yield f"They searched {images}, shown at {task.pixels_per_degree:g} pixels per degree."
        yield "Proportion correct is at a threshold chosen on the validation cases, with bootstrap intervals."
        return
    yield f"Observers saw the central {task.crop} × {task.crop} pixels."
    if "lr_wide" in design.images:
        yield "As a control, they also saw all the low-resolution pixels that a restorer's crop depends on."
    if "trained_on" not in design.vary:
        taught = {"own": "the version that it read", "hr": "high-resolution images"}
        yield f"Each observer was trained on {taught[config.observers_trained_on]}."
    if any(name not in condition.cross_validated for name in _linear_observers(condition)):
        linear = config.linear_training
        twins = f", and mean differences from {linear.twins:,} pairs that shared background and noise"
        yield f"Covariances came from {linear.images:,} training images{twins if linear.twin_count else ''}."
    if len(design.vary.get("dose", ())) > 1:
        yield DOSE_METHODS
    if len(design.vary.get("acceleration", ())) > 1:
        yield (
            f"A version kept its detectability up to the acceleration at which its d′ fell {100 * config.margin:g}% "
            "under that of the unrestored images at the lowest acceleration, interpolated in the acceleration's "
            "logarithm. Its interval runs from the last tested acceleration at which the change's 95% interval lay "
            "above that limit, to the first at which it lay under it."
        )


def analysis_of(chain: Chain) -> dict[str, Any]:
    """The arguments of `analysis_sentences` that the settings tell."""
    condition = chain.condition
    has_network = any(isinstance(condition.observers[name], NetworkObserver) for name in condition.design.observers)
    return {
        "twins": chain.version.get("twins", False),
        "crossed": condition.cross_validated,
        "has_linear": bool(_linear_observers(condition)) and not condition.is_search,
        "trainings": condition.config.trainings.observers if has_network else 1,
        "margin": condition.config.margin,
    }


def _linear_observers(condition: Condition) -> list[str]:
    return [name for each in condition.design.observers if (name := linear_observer(condition.observers, each))]
