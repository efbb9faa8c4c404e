"""`dprime.evaluate`: what the command does, from Python."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from dprime.core.arrays import as_array
from dprime.core.image_set import ImageSet
from dprime.errors import DprimeError
from dprime.evaluation.cases import Cases
from dprime.evaluation.doses import DOSE_METHODS
from dprime.evaluation.file_images import FileImages
from dprime.evaluation.labels import labels_of
from dprime.evaluation.methods import file_methods
from dprime.evaluation.models import named_model
from dprime.evaluation.observer_names import Given, named_observers
from dprime.evaluation.recommended import leading
from dprime.evaluation.regions import Region, Window
from dprime.evaluation.result import Evaluation
from dprime.evaluation.scans import evaluate_scans, regions_of_truth, savings
from dprime.evaluation.settings import Decision, Scale
from dprime.evaluation.survey import survey
from dprime.evaluation.versions import CLASSES, ImageVersion
from dprime.io.image_files import open_stack, stack_of
from dprime.io.stack import Stack
from dprime.io.stack_file import split_path
from dprime.observers.ideal import Ideal
from dprime.observers.networks import ResNet
from dprime.observers.search_set import SearchSet
from dprime.statistics.summary import MARGIN


def evaluate(
    absent: Any,
    present: Any = None,
    *,
    signal: Any = None,
    disc: float | None = None,
    contrast: float | None = None,
    truth: Any = None,
    mask: Any = None,
    model: Any = None,
    learn_signal: bool = False,
    centres: Sequence[tuple[float, float]] = (),
    size: float | None = None,
    unit: str = "pixel",
    observers: Given | Sequence[Given] = (),
    cases: Any = None,
    places: Any = None,
    columns: Mapping[str, str | Sequence[str]] | None = None,
    positive: str | None = None,
    offset: Any = 0.0,
    slope: Any = 1.0,
    pixel: Any = None,
    paired: bool = False,
    margin: float = MARGIN,
    seed: int = 0,
    stop_early: bool = True,
) -> Evaluation:
    """Measure how well observers detect the signal in each version of the images, and compare each with the first.

    There are two ways to call it. For simulated images, give image sets by name, as in `evaluate({"lr": lr, "mine":
    lr.restored(net)})`. Only `observers`, `size`, `margin` and `stop_early` then apply.

    For [your own images](own-images.md), give those without the signal and those with it. Each is an array or a tensor
    of shape (cases, rows, columns), a path, or a stack from `open_stack`. For several versions, give dictionaries by
    name. So too for any of `cases`, `places`, `offset`, `slope` and `pixel` that differ between them.

    A version's key may be a name and a dose, as in `("fbp", 25)`. Versions are then compared at equal dose, and the
    result has the [dose that each saves](own-scans.md).

    Args:
        absent: The image sets by name, or your images without the signal.
        present: Your images with the signal. Without them, the signal is inserted into the `absent` ones.
        signal: An image of the known signal, as large as the region or the images.
        disc: Or the diameter of a round signal, in `unit`.
        contrast: The disc's grey level over its background. It is negative for a dark one.
        truth: Or a noise-free image of a phantom, in which the inserts are found.
        mask: An image, or one for each, that is not 0 where a signal may be inserted. By default, any tissue.
        model: A network or a function that restores the first version, or a dictionary of them by name.
        learn_signal: Whether to take the signal's shape from the training cases.
        centres: The row and the column of the signal, from 0 and in `unit`. With several, each present image must have
            the signal at all of them. By default, the image's centre.
        size: The side of the square about the signal that observers see, in `unit`. By default, the whole image.
        unit: `pixel` or `mm`.
        observers: Each is a name such as `lg_cho`, an `Observer`, a function of an array of shape (images, rows,
            columns), or a `torch.nn.Module`. By default, the one recommended for the task. An observer that is fitted
            already stays as it is.
        cases: Which images belong together, such as those of one patient: the path of a table, or the absent and the
            present images' ids.
        places: The signal's row and column in each present image, with shape (cases, 2).
        columns: For a table of `cases`, the name of the column that has each role.
        positive: For that table, the label that means present.
        offset: A grey level is `slope` times the stored value, plus `offset`.
        slope: See `offset`.
        pixel: The pixels' width in mm, if the files lack it.
        paired: Whether your versions show the same cases in the same order.
        margin: A change in d′ that is under this share of it counts as none.
        seed: The seed of the folds of cross-validation, and of any internal noise.
        stop_early: Whether your model may stop restoring simulated images once its verdict is plain.

    Returns:
        The results. Print them to see the answer.

    Examples:
        >>> import numpy as np
        >>> import dprime as dp
        >>> noise, spot = np.random.default_rng(0).normal(size=(2, 500, 8, 8)), np.pad(np.full((2, 2), 0.5), 3)
        >>> row = dp.evaluate(noise[0], noise[1] + spot, signal=spot, observers=["npw"]).detection[0]
        >>> row["dprime_low"] < 1 < row["dprime_high"]
        True
    """
    decision = Decision(paired=paired, margin=margin, seed=seed)
    wanted: list[Any] = list(observers) if isinstance(observers, list | tuple) else [observers]
    place = {"centres": as_array(centres).tolist(), "size": size, "disc": disc, "contrast": contrast, "unit": unit}
    if signal is not None and disc is not None:
        raise DprimeError("Give the signal as an image or as a disc, not both.")
    region = Region(signal=None if signal is None else as_stack(signal, "signal"), learn_signal=learn_signal, **place)
    of_versions = {"cases": cases, "places": places, "offset": offset, "slope": slope, "pixel": pixel}

    if present is None and (sets := _image_sets(absent)):
        if not (files := [each for each in sets.values() if isinstance(each, FileImages)]):
            if region != Region(size=size) or not all(
                value is None for value in (cases, places, pixel, truth, mask, model)
            ):
                raise DprimeError(
                    "A simulated or stored image set knows its task. Give only observers, size or margin."
                )
            return _evaluate_held_out(
                {name: each.crop(int(size)) if size else each for name, each in sets.items()},
                wanted,
                margin,
                stop_early,
            )
        if len(files) < len(sets):
            raise DprimeError("Sets from open_images cannot be compared with simulated or stored ones.")
        absent, present = (
            {name: each.window.version.stacks[i] for name, each in zip(sets, files, strict=True)} for i in (0, 1)
        )
        if cases is None:
            of_versions["cases"] = {name: each.window.version.cases for name, each in zip(sets, files, strict=True)}
        region = region.replace(
            size=size or (files[0].size and files[0].size * region.pixel_in_unit(files[0].window.version)[0])
        )
        at_dose = {label.dose: each.cases for label, each in zip(labels_of(sets), files, strict=True)}
        are_paired = all(each.cases is at_dose[label.dose] for label, each in zip(labels_of(sets), files, strict=True))
        decision = decision.replace(paired=paired or are_paired)
    versions = _versions(absent, present, of_versions, columns=columns, positive=positive)
    regions = {"": region}
    if truth is not None:
        found = regions_of_truth(as_stack(truth, "truth"), region, versions[0])
        regions = {name: Region(**dict(each)) for name, each in found.items()}
    models = _models(model)
    results = evaluate_scans(
        versions,
        regions,
        named_observers(wanted, in_search=False),
        models=models,
        mask=None if mask is None else as_stack(mask, "mask"),
        **dict(decision),
    )
    result = results[""] if truth is None else Evaluation.of_regions(results)
    result.doses, result.margin = savings(results), margin
    result.methods = file_methods(list(results.values()), margin, seed, models)
    return result


def _models(given: Any) -> dict[str, Any]:
    """One model, a list of them, or a dictionary by name."""
    if isinstance(given, Mapping):
        return {name: named_model(each)[1] for name, each in given.items()}
    named = [named_model(each) for each in (given if isinstance(given, list) else [given]) if each is not None]
    names = [name for name, _ in named]
    return {f"{name} {at + 1}" if names.count(name) > 1 else name: each for at, (name, each) in enumerate(named)}


def open_images(absent: Any, present: Any, *, cases: Any = None, seed: int = 0) -> ImageSet:
    """Make an image set of your own images, so that they can be restored, cropped, or read by an observer.

    Cases are dealt into five folds: three for training, one for validation and one for the test. Images of one patient
    stay in one fold.

    Args:
        absent: The images without the signal: an array or a tensor of shape (cases, rows, columns), or a path.
        present: The images with it.
        cases: Which images belong together, as for `evaluate`.
        seed: The seed of the deal into folds.

    Examples:
        >>> import numpy as np
        >>> import dprime as dp
        >>> absent, present = np.random.default_rng(0).normal(size=(2, 50, 16, 16))
        >>> dp.open_images(absent, present).count("test")
        20
    """
    (version,) = _versions({"images": absent}, {"images": present}, {"cases": cases})
    window = Window(Region(), version, version)
    return FileImages(window, Cases.of([(window, survey(window, {}))], seed), seed)


def _image_sets(given: Any) -> dict[Any, ImageSet]:
    """None of them, if it has lesion-free images instead."""
    if isinstance(given, list | tuple) and any(isinstance(each, ImageSet) for each in given):
        raise DprimeError('Give the image sets by name, with the baseline first: {"noisy": noisy, "mine": mine}.')
    versions = dict(given) if isinstance(given, Mapping) else {"images": given}
    sets = {name: each for name, each in versions.items() if isinstance(each, ImageSet)}
    if sets and (model := next((name for name, each in versions.items() if callable(each)), None)):
        raise DprimeError(f"{model} is a model, not images. Give what it makes of them: images.restored(model).")
    if not versions or 0 < len(sets) < len(versions):
        raise DprimeError("Give image sets, as from simulate or open_images, or images, but not some of each.")
    return sets


def _evaluate_held_out(sets: dict[str, ImageSet], observers: list[Any], margin: float, stop_early: bool) -> Evaluation:
    from dprime.evaluation.image_sets import evaluate_sets  # with torch, which reading files can do without
    from dprime.evaluation.set_ceilings import add_ceilings
    from dprime.simulation.images import simulated_once

    in_search = any(isinstance(each, SearchSet) for each in sets.values())
    recommended = next(iter(sets.values())).recommended
    default = ResNet(head="pooled") if recommended == "resnet" else recommended
    chosen = named_observers(observers, in_search=in_search)
    ideal = next((each for each in chosen.values() if isinstance(each, Ideal)), None)
    chosen = {name: each for name, each in chosen.items() if not isinstance(each, Ideal)}
    chosen = chosen or named_observers([default], in_search=in_search)
    chosen = {name: each.on_pixels(next(iter(sets.values())).pixel) for name, each in chosen.items()}
    labelled = dict(zip(labels_of(sets), sets.values(), strict=True))
    result = evaluate_sets(
        simulated_once(labelled), chosen, recommended=leading(chosen, recommended), margin=margin, stop_early=stop_early
    )
    if doses := savings({"": result}):
        result.doses, result.methods = doses, f"{result.methods} {DOSE_METHODS}"
    add_ceilings(result, labelled, ideal)
    return result


def _versions(absent: Any, present: Any, settings: Mapping[str, Any], **table: Any) -> list[ImageVersion]:
    """Each of `settings` is for all versions, or a dictionary by version, or by the name that its doses share."""
    sets = [each if isinstance(each, Mapping) else {"images": each} for each in (absent, present) if each is not None]
    labels = dict(zip(sets[0], labels_of(sets[0]), strict=True))
    names = {*labels, *(label.name for label in labels.values())}
    for key, given in {**settings, "present": sets[-1]}.items():
        if isinstance(given, Mapping) and ({*given} - names or (key == "present" and {*labels} != {*given})):
            raise DprimeError(f"{key} names the versions {list(given)}, but absent names {list(labels)}.")
    versions = []
    for version, label in labels.items():
        chosen = {key: each for key, each in settings.items() if not isinstance(each, Mapping)}
        for name in (label.name, version):
            chosen |= {key: each[name] for key, each in settings.items() if isinstance(each, Mapping) and name in each}
        stacks = [as_stack(each[version], f"{label} ({kind})") for each, kind in zip(sets, CLASSES, strict=False)]
        about_cases = {key: chosen.pop(key, None) for key in ("cases", "places")}
        name = label.name if label.dose is None else str(label)
        versions.append(ImageVersion(name, stacks, **about_cases, **table, **dict(Scale(**chosen)), label=label))
    return versions


def as_stack(images: Any, name: str, **options: Any) -> Stack:
    if isinstance(images, str | os.PathLike):
        where: dict[str, Any] = split_path(os.fspath(images))
        return open_stack(**options | where)
    return images if isinstance(images, Stack) else stack_of(images, name)
