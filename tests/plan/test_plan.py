import shutil

import pytest

from dprime.config.load import load_config
from dprime.config.nested import nested
from dprime.paths import PACKAGE
from dprime.plan import fingerprint
from dprime.plan.conditions import conditions
from dprime.plan.jobs import Plan

FIRST_PAPER = {"studies": ["signal_length", "network_depth", "observer_capacity"]}
FROM_NETWORK_OBSERVERS = {"network_observers", "scores", "studies", "figures"}


def steps(**settings):
    return {step.name: step for job in Plan(load_config(FIRST_PAPER | settings)).jobs.values() for step in job.steps}


def new_stages(key, value):
    before = steps()
    return {step.stage for name, step in steps(**nested(key, value)).items() if name not in before}


def test_the_paper_preset_has_the_printed_sizes():
    config = load_config({"preset": "paper"})
    length, depth, capacity = (conditions(config, study) for study in config.studies[:3])
    assert [len(length), len(depth), len(capacity)] == [5 * 4 * 3, (1 + 7) * 2, 3 * 4 * 5]
    first, second, third = (study[-1].settings for study in (length, depth, capacity))

    def sizes(network):
        return network["training"]["images"], network["training"]["validation_images"]

    assert [sizes(each["restorers"]["srcnn"]) for each in (first, second, third)] == [
        (5000, 625),
        (15_000, 3000),
        (40_000, 4000),
    ]
    assert [sizes(first["restorers"]["srgan"]), sizes(first["observers"]["resnet"])] == [
        (20_000, 2000),
        (100_000, 8000),
    ]
    srcnn = third["restorers"]["srcnn"]["training"]
    assert (srcnn["steps"] * srcnn["batch"] / srcnn["images"], srcnn["learning_rate"]) == (1000, 5e-5)
    assert (first["linear_training"]["images"], first["linear_training"]["mean_difference"]) == (
        1_000_000,
        "independent",
    )
    assert [(task["test_images"], task["crop"]) for task in map(first["tasks"].get, ("rayleigh", "calcification"))] == [
        (40_000, 64),
        (40_000, 128),
    ]


def test_studies_share_equal_work():
    length, depth = (steps(studies=[study]) for study in ("signal_length", "network_depth"))
    shared = [length[name].slug for name in length.keys() & depth.keys() if length[name].stage == "linear_observers"]
    assert sorted(shared) == ["rayleigh7_cho_rho_on_lr", "rayleigh7_cho_rho_on_srcnn"]


def test_one_more_length_leaves_the_other_lengths_jobs_alone():
    before, after = (
        Plan(load_config(nested("designs.signal_length.vary.signal_length", lengths)))
        for lengths in ([5, 7], [5, 6, 7])
    )
    new = [
        job for name, job in after.jobs.items() if name not in before.jobs and job.stage not in ("studies", "figures")
    ]
    assert new and all(step.slug.startswith("rayleigh6") for job in new for step in job.steps)
    assert all(before.steps(name) == after.steps(name) for name in before.jobs.keys() & after.jobs.keys())


@pytest.mark.parametrize(
    ("key", "value", "stages"),
    [
        ("margin", 0.1, set()),
        ("observers.resnet.filters", 8, {"network_observers", "scores"}),
        ("restorers.srgan.blocks", 3, {"restorers", "restored", "linear_observers", "network_observers", "scores"}),
    ],
)
def test_a_setting_renews_only_what_depends_on_it(key, value, stages):
    assert new_stages(key, value) == stages | {"studies", "figures"}


def test_a_changed_file_of_clusters_renews_its_images(tmp_path):
    names = []
    for content in (b"one", b"two"):
        (tmp_path / "MaskMC.mat").write_bytes(content)
        names.append(steps(**nested("tasks.calcification.signal.file", str(tmp_path / "MaskMC.mat"))))
    changed = [step for name, step in names[1].items() if name not in names[0] and step.stage == "measured"]
    assert [step.slug for step in changed] == ["calcification_hr", "calcification_lr"]


def test_a_variable_that_does_not_bear_on_a_condition_does_not_repeat_it():
    found = conditions(load_config({}), "network_depth")
    assert [each.variables for each in found if each.images == "lr"] == [{}, {}]
    assert sorted({each.variables["layers"] for each in found if each.images == "srcnn"}) == [2, 3, 6, 8]


@pytest.mark.parametrize(
    ("file", "old", "new", "stages"),
    [
        ("observers/moments.py", "# Symmetric,", "# It is symmetric,", set()),
        ("observers/moments.py", "The mean and covariance", "Moments", set()),
        ("figures/style.py", "dpi=160", "dpi=200", {"figures"}),
        ("observers/resnet.py", "peaks.amax", "peaks.amin", FROM_NETWORK_OBSERVERS),
        (
            "phantoms/harmonics.py",
            "CORE = 32",
            "CORE = 24",
            {"backgrounds", "measured", "restorers", "restored", "linear_observers", *FROM_NETWORK_OBSERVERS},
        ),
    ],
)
def test_edited_science_renews_what_depends_on_it_and_a_comment_does_not(file, old, new, stages, tmp_path, monkeypatch):
    before = steps()
    copy = shutil.copytree(PACKAGE, tmp_path / "dprime")
    assert old in (copy / file).read_text()
    (copy / file).write_text((copy / file).read_text().replace(old, new))
    monkeypatch.setattr(fingerprint, "PACKAGE", copy)
    monkeypatch.setattr(fingerprint, "_read", fingerprint.cache(fingerprint._read.__wrapped__))
    assert {step.stage for name, step in steps().items() if name not in before} == stages
