import pytest

from dprime.report.methods import study_methods
from dprime.workflow.config.load import load_config
from dprime.workflow.plan import Plan
from dprime.workflow.report_content import report_content


def methods(study, **settings):
    (described,) = report_content(Plan(load_config(settings | {"studies": [study]})))["studies"]
    rows = [{"study": study, "images": images, "n_absent": "600", "n_present": "600"} for images in ("hr", "lr")]
    compared = [{"study": study, "observer": "cho", "level": "0.99", "paired": "True", "recommended": "True"}]
    return " ".join(study_methods(described, {"detection": rows, "comparisons": compared, "notes": []}))


@pytest.mark.parametrize("study", load_config({}).designs)
def test_every_study_has_methods(study):
    text = methods(study, seed=7)
    assert "seed 7" in text and "1,200 test images" in text and "{" not in text and "None" not in text


def test_a_search_describes_each_of_its_lesions_and_a_stand_in_is_called_one():
    text = methods("search_breast")
    assert text.count("sphere, 0.4 mm") == text.count("sphere, 7 mm") == 1 and "stand-ins" in text


def test_methods_follow_a_studys_own_settings_and_variables():
    design = {"task": "rayleigh", "images": ["lr", "srcnn"], "observers": ["cho"]}
    design["vary"] = {"signal_length": [5, 9, 11], "tasks.rayleigh.degradation.blur_sd": [0, 2.5]}
    design["settings"] = {"margin": 0.1, "observers": {"cho": {"orientations": 3, "internal_noise": 0.5}}}
    text = methods("mine", designs={"mine": design})
    for phrase in ("length 5, 9 or 11 pixels", "SD 0 or 2.5 pixels", "3 orientations", "noise of 0.5 times", "±10%"):
        assert phrase in text
