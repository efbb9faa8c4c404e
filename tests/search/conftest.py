import pytest
import torch

from dprime.simulation.search_images import SearchImages
from dprime.simulation.search_simulator import SearchSimulator
from dprime.workflow.conditions import conditions
from dprime.workflow.config.load import load_config
from dprime.workflow.search_chain import SearchChain


@pytest.fixture(scope="session")
def noise():
    """A version of the search in noise, with the default settings and any others of its task."""

    def make(signal, size=(128, 128), resolution="hr", **task):
        task = {"background": {"height": size[0], "width": size[1]}} | task
        config = load_config(
            {"tasks": {"search_noise": task}, "designs": {"search_noise": {"vary": {"signal": [signal]}}}}
        )
        simulator = SearchSimulator(
            SearchChain(conditions(config, "search_noise")[0], 0).simulation, torch.device("cpu")
        )
        return SearchImages(simulator, resolution, None, {"train": 1000})

    return make


@pytest.fixture(scope="session")
def scanner():
    def make(name, version, spectra=None):
        return load_config({}).search_observers[name].fit_spectra(spectra or version.spectra(), 45).model

    return make
