import pytest
import torch

from dprime.config.load import load_config
from dprime.observers.scanning import Scanner
from dprime.plan.conditions import conditions
from dprime.plan.search_chain import SearchChain
from dprime.registry import build
from dprime.search.spectra import known_spectra
from dprime.search.task import SearchTask
from dprime.search.version import SearchVersion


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
