"""`dprime.evaluate`: what the command does, from Python."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from dprime.core.arrays import as_array
from dprime.core.messages import describe, not_among
from dprime.errors import DprimeError
from dprime.evaluation.methods import own_images_methods
from dprime.evaluation.regions import Region
from dprime.evaluation.settings import Decision, Place, Readers, Scale, split_path
from dprime.evaluation.study import Evaluation, evaluate_region
from dprime.evaluation.versions import CLASSES, ImageVersion
from dprime.io.image_files import open_stack, stack_of
from dprime.io.records import Settings
from dprime.io.stack import Stack
from dprime.statistics.summary import MARGIN

OBSERVERS = {"npw": "npw", "npwe": "npwe", "lg_cho": "laguerre_gauss_cho", "dog_cho": "dog_cho", "cho": "gabor_cho"}
Observer = str | Callable[..., Any]
Model = TypeVar("Model", bound=BaseModel)


def evaluate(
    absent: Any,
    present: Any,
    *,
    signal: Any = None,
    disc: float | None = None,
    contrast: float | None = None,
    learn_signal: bool = False,
    centres: Sequence[tuple[float, float]] = (),
    size: int | None = None,
    observers: Observer | Sequence[Observer] = (),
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
) -> Evaluation:
    """How well observers tell the `present` images from the `absent` ones. docs/own-images.md has the options.

    Images are arrays or tensors (cases, rows, columns), paths, or stacks from `open_stack`. For several versions,
    give dictionaries by name, and likewise for any of `cases`, `places`, `offset`, `slope` and `pixel` that differ.
    `cases` is a table's path, or the absent and the present images' ids; `columns` and `positive` say how to read
    the table. `places` has the signal's row and column in each present image. An observer is a name, a function of
    an array (images, rows, columns), or a `torch.nn.Module` of (images, 1, rows, columns).

    >>> import numpy as np
    >>> noise, spot = np.random.default_rng(0).normal(size=(2, 500, 8, 8)), np.pad(np.full((2, 2), 0.5), 3)
    >>> row = evaluate(noise[0], noise[1] + spot, signal=spot, observers=["npw"]).detection[0]
    >>> row["dprime_low"] < 1 < row["dprime_high"]
    True
    """
    sets = [each if isinstance(each, Mapping) else {"images": each} for each in (absent, present)]
    settings = {"cases": cases, "places": places, "offset": offset, "slope": slope, "pixel": pixel}
    for key, given in (settings | {"present": sets[1]}).items():
        if isinstance(given, Mapping) and ({*given} - {*sets[0]} or (key == "present" and {*sets[0]} - {*given})):
            raise DprimeError(f"{key} names the versions {list(given)}, but absent names {list(sets[0])}.")
    versions = []
    for name in sets[0]:
        own = {key: each[name] for key, each in settings.items() if isinstance(each, Mapping) and name in each}
        own |= {key: each for key, each in settings.items() if not isinstance(each, Mapping)}
        stacks = [as_stack(each[name], f"{name} ({label})") for each, label in zip(sets, CLASSES, strict=True)]
        table = {
            "cases": own.pop("cases", None),
            "places": own.pop("places", None),
            "columns": columns,
            "positive": positive,
        }
        versions.append(ImageVersion(name, stacks, **table, **dict(_checked(Scale, own))))

    where = {
        "centres": as_array(centres).tolist(),
        "size": size,
        "disc": disc,
        "contrast": contrast,
        "learn_signal": learn_signal,
    }
    place = _checked(Place, where).model_dump()
    if signal is not None and disc is not None:
        raise DprimeError("Give the signal as an image or as a disc, not both.")
    region = Region(signal=None if signal is None else as_stack(signal, "signal"), **place)
    default = ["dog_cho"] if signal is None and disc is None else ["npw", "lg_cho"]
    chosen: dict[str, Settings] = {}
    for given in [observers] if isinstance(observers, str) or callable(observers) else observers or default:
        name, observer = _observer(given)
        is_taken = chosen.get(name, observer) != observer or name in ("label", "case")
        chosen[f"{name} {len(chosen) + 1}" if is_taken else name] = observer
    decision = dict(_checked(Decision, {"paired": paired, "margin": margin, "seed": seed}))
    result = evaluate_region(versions, region, chosen, **decision)
    result.methods = own_images_methods(chosen, result.detection, paired=paired, margin=margin)
    return result


def as_stack(images: Any, name: str, **options: Any) -> Stack:
    if isinstance(images, str | os.PathLike):
        where: Settings = split_path(os.fspath(images))
        return open_stack(**options | where)
    return images if isinstance(images, Stack) else stack_of(images, name)


def _observer(given: Observer) -> tuple[str, Settings]:
    """From a name or a source, and then any settings: `lg_cho {channels: 3}`."""
    if callable(given):
        plain = {"kind": "python", "source": given, "options": {}, "internal_noise": 0}
        return getattr(given, "__name__", type(given).__name__), plain
    name, brace, rest = given.partition("{")
    name = name.strip()
    if ":" not in name and name not in OBSERVERS:
        raise DprimeError(not_among("observer", name, OBSERVERS) + " Your own is file.py:name.")
    try:
        options = yaml.safe_load(brace + rest) or {}
    except yaml.YAMLError:
        raise DprimeError(f"The observer {given!r} is not of the form: lg_cho {{channels: 3, width: 8}}") from None
    kind = {"kind": "python", "source": name} if ":" in name else {"kind": OBSERVERS[name]}
    return given.strip(), _checked(Readers, {"observer": kind | options}).observer.model_dump()


def _checked(model: type[Model], settings: Settings) -> Model:
    try:
        return model.model_validate(settings)
    except ValidationError as error:
        raise DprimeError(describe(error.errors()[0], settings).removeprefix("'': ")) from None
