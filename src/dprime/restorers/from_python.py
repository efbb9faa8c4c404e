"""Make a restorer of whatever a user hands to the Python interface."""

import warnings
from collections.abc import Callable, Mapping
from copy import deepcopy
from functools import partial
from typing import Any

from torch import Tensor, nn

from dprime.core.devices import full_precision
from dprime.core.modules import run_module
from dprime.core.restorer import Restorer
from dprime.core.sampling import repeated
from dprime.core.streams import initial_weights
from dprime.errors import DprimeError
from dprime.restorers.builtin import GaussianSmoothing
from dprime.restorers.inference import restore
from dprime.restorers.model_files import has_short_weights
from dprime.restorers.network import RestorerNetwork
from dprime.restorers.reconstruction import wired
from dprime.restorers.settings import GANTraining, RestorerTraining
from dprime.restorers.srgan import SRGAN
from dprime.restorers.training import PairedImages, prepare
from dprime.restorers.user_model import Model
from dprime.restorers.user_restorers import Wiring
from dprime.training.weights import on_device


def for_simulation(model: Any, source: PairedImages, options: Mapping[str, Any], *, train: bool) -> RestorerNetwork:
    """Ready for these images. With `train`, `options` may have settings of its training beside those of its wiring."""
    if isinstance(model, RestorerNetwork) and not (train or options):
        return model
    wiring = {key: value for key, value in options.items() if key in Wiring.model_fields or not train}
    schedule = GANTraining if isinstance(model, SRGAN) else RestorerTraining
    training = schedule(**{key: options[key] for key in options.keys() - wiring.keys()}) if train else None
    with initial_weights(source.seed, f"restorer/{source.repeat}"), full_precision():
        if isinstance(model, Restorer | RestorerNetwork) and wiring:
            raise DprimeError(f"One of dprime's restorers takes no {', '.join(wiring)}.")
        if isinstance(model, Restorer):
            network, training = model.for_system(source.system).network(), getattr(model, "training", None)
        else:
            network = model if isinstance(model, RestorerNetwork) else _wired(model, wiring, train=train)
        if (scale := getattr(network, "scale", 1)) not in (1, source.system.grid):
            raise DprimeError(
                f"The model's 'scale' is {scale}, so it needs images that are {scale} times smaller. Give the "
                f"imaging system downsampling={scale}, in place of {source.system.grid}."
            )
        network = network.for_system(source.system)
        return _noted(network, prepare(network, source, training))


def for_stored(model: Any, sample: Tensor, wiring: Mapping[str, Any]) -> tuple[Callable[[Tensor], Tensor], list[str]]:
    """A function that restores images like `sample`, to `scale` times their size, and notes on it."""
    network: Any = model
    if isinstance(model, GaussianSmoothing) and model.sd:
        model = network = model.network().to(sample.device)
    elif isinstance(model, Restorer):
        if not isinstance(model, Wiring) or getattr(model, "training", None):
            raise DprimeError(
                f"This restorer of kind {model.kind} must be fitted, which takes simulated images. Give a model that "
                "is ready, or a gaussian its sd."
            )
        network = on_device(model.network(), sample.device).eval()
    elif not isinstance(model, RestorerNetwork):
        network = _wired(model, wiring, train=False)
    if network.takes == "measurement":
        raise DprimeError("This restorer takes the measurement, which only simulated images come with.")
    if network is not model:
        given = repeated(sample, network.scale)
        with full_precision():
            network.calibrate(iter([(given, given)]))
            _noted(network, network.review((given, given)))
    return lambda images: restore(network, repeated(images, getattr(network, "scale", 1))), list(network.notes)


def _wired(model: Any, wiring: Mapping[str, Any], *, train: bool) -> RestorerNetwork:
    if not callable(model):
        raise DprimeError(f"A model must be a torch.nn.Module or a function of images, not {type(model).__name__}.")
    if isinstance(model, type):
        raise DprimeError(f"{model.__name__} is a class. Give an instance of it, with its weights loaded.")
    called = Model(model)
    if isinstance(model, nn.Module) and not train:  # as a function, it is neither moved nor changed
        del called.function
        called.function = partial(run_module, deepcopy(model).float() if has_short_weights(model) else model)
    return wired(called, Wiring(**{"scale": 1, "allow": ["shift", "levels"], **wiring}))


def _noted(network: RestorerNetwork, record: Mapping[str, Any]) -> RestorerNetwork:
    network.notes = record.get("notes", [])
    for fault in record.get("faults", []):
        warnings.warn(f"The model may be wired up wrongly. {fault}", stacklevel=4)
    return network
