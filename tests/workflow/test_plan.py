import ast
import re
import shutil
import sys

import pytest

from dprime.core.nested import nested
from dprime.errors import DprimeError
from dprime.paths import PACKAGE, PIPELINE
from dprime.workflow import fingerprint
from dprime.workflow.conditions import conditions
from dprime.workflow.config.load import load_config, read_yaml
from dprime.workflow.device import record_device
from dprime.workflow.plan import Plan
from dprime.workflow.steps import Step

FIRST_PAPER = {
    "studies": ["signal_length", "network_depth", "observer_capacity"],
    "designs": {
        "signal_length": {"images": ["hr", "lr", "srcnn", "srgan"]},
        "observer_capacity": {"images": ["hr", "lr", "srcnn"]},
    },
}
FROM_NETWORK_OBSERVERS = {"network_observers", "studies", "figures"}


def steps(**settings):
    return Plan(load_config(FIRST_PAPER | settings)).steps


def new_stages(key, value):
    before = steps()
    return {step.stage for name, step in steps(**nested(key, value)).items() if name not in before}


def test_the_paper_preset_has_the_printed_sizes():
    config = load_config({"preset": "paper"})
    length, depth, capacity = (conditions(config, study) for study in config.studies[:3])
    assert [len(length), len(depth), len(capacity)] == [5 * 4 * 3, (1 + 7) * 2, 3 * 4 * 5]
    first, second, third = (study[-1].config.model_dump() for study in (length, depth, capacity))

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
    assert sorted(shared) == ["rayleigh7_cho_rho_on_lr", *["rayleigh7_cho_rho_on_srcnn"] * 2]  # it is trained twice


def test_one_more_length_leaves_the_other_lengths_jobs_alone():
    before, after = (
        Plan(load_config(nested("designs.signal_length.vary.signal_length", lengths)))
        for lengths in ([5, 7], [5, 6, 7])
    )
    new = [step for name, step in after.steps.items() if name not in before.steps]
    assert {step.slug[:9] for step in new if step.stage not in ("studies", "figures")} == {"rayleigh6"}
    assert all(before.inputs(name) == after.inputs(name) for name in before.steps.keys() & after.steps.keys())


@pytest.mark.parametrize(
    ("key", "value", "stages"),
    [
        ("margin", 0.1, set()),
        ("observers.resnet.filters", 8, {"network_observers"}),
        ("restorers.srgan.blocks", 3, {"restorers", "restored", "linear_observers"}),
        ("restorers.srcnn.filters", 8, {"restorers", "restored", "linear_observers", "network_observers"}),
    ],
)
def test_a_setting_renews_only_what_depends_on_it(key, value, stages):
    assert new_stages(key, value) == stages | {"studies", "figures"}


def test_no_step_is_shared_between_kinds_of_device():
    cpu, gpu = (steps(device=kind) for kind in ("cpu", "gpu"))
    assert not cpu.keys() & gpu.keys()
    assert {step.stage for step in gpu.values() if not step.on_gpu} == {"studies", "figures"}


def test_commands_look_for_the_work_of_the_last_runs_device(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (work := tmp_path / "results/quick/work").mkdir(parents=True)
    for kind in ("cpu", "gpu"):
        record_device(work, kind)
        assert steps().keys() == steps(device=kind).keys()
    assert "give --config device=cpu" in capsys.readouterr().err


def test_a_changed_file_of_clusters_renews_its_images(tmp_path):
    names = []
    for content in (b"one", b"two"):
        (tmp_path / "MaskMC.mat").write_bytes(content)
        names.append(steps(**nested("tasks.calcification.signal.file", str(tmp_path / "MaskMC.mat"))))
    changed = [step for name, step in names[1].items() if name not in names[0] and step.stage == "measured"]
    assert [step.slug for step in changed] == ["calcification_hr", "calcification_lr"]


def test_a_variable_that_does_not_bear_on_a_condition_does_not_repeat_it():
    found = conditions(load_config({"preset": "full"}), "network_depth")
    assert [each.variables for each in found if each.images == "lr"] == [{}, {}]
    assert sorted({each.variables["layers"] for each in found if each.images == "srcnn"}) == [*range(2, 9)]


@pytest.mark.parametrize(
    ("file", "old", "new", "stages"),
    [
        ("observers/moments.py", "# Symmetric,", "# It is symmetric,", set()),
        ("observers/moments.py", "The mean and covariance", "Moments", set()),
        ("statistics/roc.py", 'DprimeError(f"', 'DprimeError(f"Sorry. ', set()),
        ("core/figure_style.py", "dpi=160", "dpi=200", {"figures"}),
        ("observers/resnet.py", "F.max_pool2d", "F.avg_pool2d", FROM_NETWORK_OBSERVERS),
        (
            "objects/harmonics.py",
            "CORE = 32",
            "CORE = 24",
            {"backgrounds", "measured", "restorers", "restored", "linear_observers", *FROM_NETWORK_OBSERVERS},
        ),
    ],
)
def test_edited_science_renews_what_depends_on_it_and_rewording_does_not(file, old, new, stages, tmp_path, monkeypatch):
    before = steps()
    copy = shutil.copytree(PACKAGE, tmp_path / "dprime")
    assert old in (copy / file).read_text()
    (copy / file).write_text((copy / file).read_text().replace(old, new))
    monkeypatch.setattr(fingerprint, "PACKAGE", copy)
    monkeypatch.setattr(fingerprint, "_read", fingerprint.cache(fingerprint._read.__wrapped__))
    assert {step.stage for name, step in steps().items() if name not in before} == stages


def test_a_name_from_the_settings_cannot_leave_its_folder():
    assert Step("measured", "backgrounds:draw_backgrounds", "../Last", "", {}, {}).name.startswith("_last-")


def test_each_rule_declares_all_that_its_steps_read_and_write():
    rules = "".join(path.read_text() for path in PIPELINE.glob("rules/*.smk")).split("\nrule ")
    plan = Plan(load_config({"preset": "smoke", "studies": list(load_config({}).designs)}))
    for step in plan.steps.values():
        (rule,) = (rule for rule in rules if f'"{{WORK}}/{step.stage}/' in rule)
        assert {*step.inputs} <= {*re.findall(r'made_for\("(\w+)"\)', rule)}
        script = (PIPELINE / "rules" / re.search(r'"(.*\.py)"', rule)[1]).read_text()
        assert {*step.inputs} <= {*re.findall(r"(\w+)=\w+\(snakemake\.input\.\1\)", script)}
        outputs = re.findall(r'f"\{WORK\}(.*?)"', rule)
        assert [plan.work + each.replace("{{name}}", step.name) for each in outputs] == plan.outputs(step)


def test_a_users_rule_names_one_version_or_is_told_the_choices():
    plan = Plan(load_config({"studies": ["signal_length"]}))
    assert re.fullmatch(
        r".*/restored/rayleigh7_srcnn-\w+.zarr", plan.images_of("signal_length", "srcnn", signal_length=7)
    )
    with pytest.raises(DprimeError, match=r"by its variables: .*'signal_length': 7"):
        plan.weights_of("signal_length", "srcnn")
    with pytest.raises(DprimeError, match="srcnn"):
        plan.weights_of("signal_length", "lr")


def test_the_conda_environment_lists_all_that_jobs_import():
    scripts = [ast.parse(path.read_bytes()) for path in PIPELINE.glob("workflow/scripts/*.py")]
    pending = [node.module for tree in scripts for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)]
    pending = [name for name in pending if name.startswith("dprime")]
    folders = ("workflow/jobs", "report/figures", "report/papers")
    pending += [
        f"dprime.{top.replace('/', '.')}.{path.stem}" for top in folders for path in PACKAGE.glob(f"{top}/[!_]*.py")
    ]
    pending += [f"dprime.{path.parent.name}.kinds" for path in PACKAGE.glob("*/kinds.py")]
    seen, imported = set(), set()
    while pending:
        if (module := pending.pop()) not in seen:
            seen.add(module)
            pending += fingerprint._read(module)[1]
            imported |= set(
                re.findall(r"^ *(?:import (\w+)|from (\w+)\S* import)", fingerprint._file(module).read_text(), re.M)
            )
    names = {
        "PIL": "pillow",
        "bs4": "beautifulsoup4",
        "pydantic_core": "pydantic",
        "yaml": "pyyaml",
    }
    needed = {
        names.get(name, name).lower().replace("_", "-")
        for name in {*map("".join, imported)} - {*sys.stdlib_module_names, "dprime"}
    }
    pinned = read_yaml(PIPELINE / "envs/dprime.yaml")["dependencies"][-1]["pip"]
    assert {*pinned} <= {*(PIPELINE / "envs/requirements.txt").read_text().splitlines()}
    listed = {line.partition("==")[0] for line in pinned}
    assert {"torch", "zarr", "filelock"} <= needed <= listed


def test_full_has_every_point_of_the_first_papers_figures():
    full, paper = (load_config({"preset": preset}) for preset in ("full", "paper"))

    def points(config, study):
        return {(each.images, each.observer, *each.variables.values()) for each in conditions(config, study)}

    for study in ("signal_length", "network_depth"):
        assert points(full, study) == points(paper, study)
    cross = {(blocks, 50_000) for blocks in (2, 4, 6, 8)} | {(2, size) for size in (5000, 10_000, 20_000, 100_000)}
    expected = {(images, "resnet", *point) for images in ("hr", "lr", "srcnn") for point in cross}
    assert points(full, "observer_capacity") == expected
    off_centre = load_config({"preset": "full", "designs": {"observer_capacity": {"vary": {"blocks": [4, 8]}}}})
    with pytest.raises(DprimeError, match="cross_at' has blocks at 2"):
        conditions(off_centre, "observer_capacity")
