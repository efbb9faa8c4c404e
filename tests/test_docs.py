"""The reference pages. `make docs` checks the links between pages."""

import doctest
import inspect
import re
from importlib import import_module

import pytest

import dprime
from dprime.paths import PIPELINE


def python_in(page):
    names = {}
    for example in re.findall(r"```python\n(.*?)```", (PIPELINE / f"docs/{page}.md").read_text(), re.DOTALL):
        exec(example, names)
    return names


@pytest.mark.slow
def test_the_python_examples_run():
    names = python_in("python")
    assert [(row["first"], row["second"]) for row in names["result"].comparisons] == [("mine", "lr")]
    assert names["curve"].auc == pytest.approx(0.803, abs=0.04)  # the Gabor CHO on lr at length 9, independently
    assert 0.2 < python_in("ideal-observer")["cho"]["efficiency"] < 1


def test_the_docstrings_examples_hold(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    modules = {import_module(getattr(dprime, name).__module__) for name in dir(dprime)}
    results = [doctest.testmod(module) for module in modules]
    assert sum(result.attempted for result in results) > 200 and not any(result.failed for result in results)


@pytest.mark.parametrize("name", dir(dprime))
def test_each_public_name_has_an_example_and_describes_its_parameters(name):
    item = getattr(dprime, name)
    assert f"::: dprime.{name}\n" in (PIPELINE / "docs/api.md").read_text() and ">>> " in item.__doc__
    is_made_by_dprime = name in ("Evaluation", "ImageSet")
    if not (is_made_by_dprime or hasattr(item, "model_fields")):  # the fields of settings have their own docstrings
        assert re.findall(r"(?m)^ +\**(\w+): ", item.__doc__) == list(inspect.signature(item).parameters)


def test_the_pages_that_messages_name_exist():
    for file in [*PIPELINE.glob("src/**/*.py"), *PIPELINE.glob("*.yaml"), *PIPELINE.glob("pr*/**/*.yaml")]:
        for page in re.findall(r"docs/[\w/-]+\.md", file.read_text()):
            assert (PIPELINE / page).exists(), f"{file.name}: {page}"
