import doctest
import re
from importlib import import_module

import pytest

import dprime
from dprime.cli.api_reference import reference
from dprime.paths import PIPELINE


@pytest.mark.slow
def test_the_python_examples_run():
    names = {}
    for example in re.findall(r"```python\n(.*?)```", (PIPELINE / "docs/python.md").read_text(), re.DOTALL):
        exec(example, names)
    assert [(row["first"], row["second"]) for row in names["result"].comparisons] == [("mine", "lr")]
    assert names["net"].weight.grad.any()
    assert names["curve"].auc == pytest.approx(0.803, abs=0.04)  # the Gabor CHO on lr at length 9, independently


@pytest.mark.slow
def test_the_examples_of_the_studies_run():
    found = {"ct": {}, "mri": {}, "ideal-observer": {}}
    for page, names in found.items():
        exec(re.search(r"```python\n(.*?)```", (PIPELINE / f"docs/{page}.md").read_text(), re.DOTALL)[1], names)
    assert abs(found["ct"]["result"].doses[0]["dose_saving"]) < 0.1  # a CHO can undo a linear filter
    assert [row["first"] for row in found["mri"]["result"].comparisons] == ["sense", "mine"]
    assert 0.2 < found["ideal-observer"]["cho"]["efficiency"] < 1


def test_the_docstrings_examples_hold():
    modules = {import_module(getattr(dprime, name).__module__) for name in dir(dprime)}
    results = [doctest.testmod(module) for module in modules]
    assert sum(result.attempted for result in results) > 5 and not any(result.failed for result in results)


def test_the_python_reference_is_current():
    assert (PIPELINE / "docs/api.md").read_text() == reference() + "\n", "run `make reference`"


def test_links_between_pages_lead_somewhere():
    for page in [PIPELINE / "README.md", *PIPELINE.glob("docs/*.md")]:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name}: {file}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
