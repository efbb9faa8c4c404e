"""The observers that `evaluate` knows by name."""

from collections.abc import Callable, Sequence
from typing import Any

import yaml

from dprime.core.messages import not_among
from dprime.core.observer import Observer
from dprime.errors import DprimeError
from dprime.observers.kinds import OBSERVERS, SEARCH_OBSERVERS
from dprime.observers.linear import RegularisedHotelling
from dprime.observers.networks import ResNet
from dprime.observers.user_observer import PythonObserver

Given = str | Observer | Callable[..., Any]
SHORT_NAMES = {"lg_cho": "laguerre_gauss_cho", "cho": "gabor_cho", "rho": "regularised_hotelling"}
SHORT_NAMES_IN_SEARCH = {"ideal": "prewhitening", "cho": "scanning_cho"}


def named_observers(given: Sequence[Given], *, in_search: bool) -> dict[str, Observer]:
    """Each under the name that it was given by, with a number added where two would share one."""
    chosen: dict[str, Observer] = {}
    for each in given:
        name, observer = _named(each, in_search)
        is_taken = name in ("label", "case") or chosen.get(name, observer) != observer
        chosen[f"{name} {len(chosen) + 1}" if is_taken else name] = observer
    return chosen


def _named(given: Given, in_search: bool) -> tuple[str, Observer]:
    """Text is a name or a source, and then any settings: `lg_cho {channels: 3}`."""
    kinds, short = (SEARCH_OBSERVERS, SHORT_NAMES_IN_SEARCH) if in_search else (OBSERVERS, SHORT_NAMES)
    if isinstance(given, Observer):
        return next((name for name, kind in short.items() if kind == given.kind), given.kind), given
    if callable(given):
        return (observer := PythonObserver(source=given)).source_name, observer
    name, options = name_and_settings(str(given), "observer", "lg_cho {channels: 3, width: 8}")
    if ":" in name:
        return given.strip(), PythonObserver(source=name).replace(**options)
    if (kind := short.get(name, name)) not in kinds.classes:
        names = [*short, *(each for each in kinds.classes if each not in (*short.values(), "python"))]
        raise DprimeError(not_among("observer", name, names) + " Your own is file.py:name.")
    if kinds.classes[kind] is ResNet:
        options = {"start": RegularisedHotelling()} | options
    return given.strip(), kinds.classes[kind](**options)


def name_and_settings(text: str, role: str, example: str) -> tuple[str, dict[str, Any]]:
    """Of a name that may be followed by settings in braces."""
    name, brace, rest = (part.strip() for part in text.partition("{"))
    try:
        return name, {str(key): value for key, value in (yaml.safe_load(brace + rest) or {}).items()}
    except (yaml.YAMLError, AttributeError):
        raise DprimeError(f"The {role} {text!r} is not of the form: {example}") from None
