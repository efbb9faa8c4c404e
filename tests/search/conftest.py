import pytest
import torch

from dprime.core.registry import build
from dprime.observers.scanner import Scanner
from dprime.simulation.search_images import SearchVersion
from dprime.simulation.search_simulator import SearchTask
from dprime.simulation.spectra import known_spectra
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
        return SearchVersion(
            SearchTask(SearchChain(conditions(config, "search_noise")[0], 0).task, torch.device("cpu")), resolution
        )

    return make


@pytest.fixture(scope="session")
def scanner():
    def make(name, version, spectra=None):
        settings = load_config({}).search_observers[name].model_dump()
        return Scanner.fit(build(settings), spectra or known_spectra(version), 45)

    return make
