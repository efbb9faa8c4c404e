import random
import re

import pytest

from dprime.core.nested import leaves, nested
from dprime.errors import DprimeError
from dprime.paths import PIPELINE
from dprime.report.papers.index import number_in_paper
from dprime.workflow.config.files import read_yaml
from dprime.workflow.config.load import load_config
from dprime.workflow.config.reference import PRESETS, reference
from dprime.workflow.plan import Plan


def refusal(key, value):
    with pytest.raises(DprimeError) as error:
        Plan(load_config(nested(key, value)))
    assert "\n" not in str(error.value)
    return str(error.value)


@pytest.mark.parametrize(
    ("key", "value", "words"),
    [
        ("sead", 1, ["'sead'", "'seed'"]),
        ("tasks.rayleigh.signal.lenght", 7, ["'tasks.rayleigh.signal.lenght'", "'tasks.rayleigh.signal.length'"]),
        ("cluster_sd", 3, ["'cluster_sd'", "'background.cluster_sd'"]),
        ("restorers.srcnn.training.lerning_rate", 1, ["'restorers.srcnn.training.learning_rate'"]),
        ("restorers.srcn.layers", 4, ["'restorers.srcn'", "'srcnn'"]),
        ("tasks.raleigh.crop", 32, ["'tasks.raleigh'", "'rayleigh'"]),
        ("designs.signal_lenght.images", ["hr"], ["'designs.signal_lenght'", "'signal_length'"]),
        ("preset", "quik", ["'preset'", "value is 'quick'"]),
        ("studies", ["signal_lenght"], ["'studies'", "value is 'signal_length'"]),
        ("background.convention", "kupinsky", ["'background.convention'", "value is 'kupinski'"]),
        ("observers.rho.kind", "regularized_hotelling", ["'observers.rho.kind'", "value is 'regularised_hotelling'"]),
        (
            "tasks.rayleigh.degradation.sigma_g",
            -1,
            ["'tasks.rayleigh.degradation.sigma_g'", "greater than or equal to 0"],
        ),
        ("tasks.rayleigh.degradation.blur_sd", "nan", ["blur_sd", "finite"]),
        ("tasks.rayleigh.crop", 200, ["'tasks.rayleigh.crop'", "the most is 128"]),
        ("tasks.rayleigh.test_images", 10**12, ["'tasks.rayleigh.test_images'", "100000000"]),
        ("tasks.calcification.degradation.downsampling", 3, ["downsampling", "divide"]),
        ("tasks.calcification.signal.file", "absent.mat", ["'tasks.calcification.signal.file'", "absent.mat"]),
        ("restorers.srcnn.kernel", 4, ["'restorers.srcnn.kernel'", "odd"]),
        ("designs.observer_capacity.settings.observers.resnet.start", "roh", ["resnet.start'", "value is 'rho'"]),
        ("designs.signal_length.images", ["srcn"], ["'designs.signal_length.images'", "value is 'srcnn'"]),
        ("designs.signal_length.vary.signal_length", [7, 2], ["signal.length", "greater than or equal to 3"]),
        ("designs.signal_length.vary.signal_lenght", [7], ["'signal_lenght'", "is 'signal_length'"]),
        ("designs.network_depth.settings.sead", 1, ["designs.network_depth.settings", "'seed'"]),
        ("restorers.../x", {"kind": "srcnn"}, ["not a name"]),
        ("tasks.search_noise.margin", 64, ["'tasks.search_noise.margin'", "under half"]),
        ("tasks.search_noise.lesions.mass.shape", "sphere", ["lesions.mass.shape'", "disc or gaussian"]),
        ("designs.search_noise.vary.signal", ["mas"], ["'tasks.search_noise.signal'", "value is 'mass'"]),
        ("search_observers.cho.frequencies", [32], ["'search_observers.cho.frequencies'", "22.5"]),
        ("seed", True, ["'seed'", "number"]),
        ("background", 3, ["'background'", "mapping"]),
    ],
)
def test_a_mistake_is_named_with_its_remedy(key, value, words):
    message = refusal(key, value)
    assert all(word in message for word in words), message


def test_any_value_in_any_place_is_taken_or_refused_plainly():
    chance, refused = random.Random(0), 0
    keys = [key for key, _ in leaves(load_config({}).model_dump(mode="json"))]
    for _ in range(250):
        key = ".".join(chance.choice(keys).split(".")[: chance.randint(1, 8)])
        value = chance.choice([None, -1, 0, 3, 0.5, 1e300, "x", "", [], [None], [[1]], {}, {1: 2}, [{"a": 1}], True])
        try:
            Plan(load_config(nested(key, value)))
        except DprimeError:
            refused += 1
    assert 150 < refused < 250


def test_numbers_may_arrive_as_text():
    config = load_config({"seed": "3", "observers": {"rho": {"largest_lambda": "1e-4"}}, "studies": "signal_length"})
    assert (config.seed, config.observers["rho"].largest_lambda, config.studies) == (3, 1e-4, ["signal_length"])


def test_a_key_given_twice_in_a_file_is_refused(tmp_path):
    (tmp_path / "mine.yaml").write_text(
        "tasks:\n  rayleigh: {crop: 16}\nseed: 1\ntasks:\n  rayleigh: {test_images: 500}\n"
    )
    with pytest.raises(DprimeError, match=r"line 4.*'tasks'"):
        read_yaml(tmp_path / "mine.yaml")


def from_file(tmp_path, text):
    (tmp_path / "mine.yaml").write_text(text)
    return load_config(read_yaml(tmp_path / "mine.yaml"))


def test_settings_as_people_write_them_are_taken(tmp_path):
    assert from_file(tmp_path, "# seed: 1") == from_file(tmp_path, "tasks:\n  rayleigh:\njobs:\n") == load_config({})
    config = from_file(tmp_path, "seed: 010\nmargin: 5e-2\ntasks: {rayleigh: {test_images: 1e3}}")
    assert (config.seed, config.margin, config.tasks["rayleigh"].test_images) == (10, 0.05, 1000)
    assert load_config(nested("tasks.rayleigh.test_images", "2E4")).tasks["rayleigh"].test_images == 20_000
    design = "{task: rayleigh, images: [lr, Real-ESRGAN_x4], observers: [cho], vary: }"
    config = from_file(
        tmp_path, f"studies: [3D]\nrestorers: {{Real-ESRGAN_x4: {{kind: bicubic}}}}\ndesigns: {{3D: {design}}}"
    )
    assert "3D_auc" in Plan(config).figures
    (tmp_path / "mine.yaml").write_text("slices: 10:40")
    assert read_yaml(tmp_path / "mine.yaml") == {"slices": "10:40"}


def repeated_anchors(first, form):
    return f"a0: &a0 {first}\n" + "".join(
        f"a{n + 1}: &a{n + 1} {form.format(', '.join([f'*a{n}'] * 9))}\n" for n in range(12)
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (repeated_anchors("[1, 1]", "[{}]"), "over 100,000 values"),
        (repeated_anchors("{b: 1}", "{{<<: [{}]}}"), "over 100,000 values"),
        ("designs: &a {x: *a}", "contain themselves"),
        ("seed: " + "[" * 5000, "limit of 30 levels"),
        ("#" * 2**21, "limit of 1 MiB"),
        ("restorers: {Net: {kind: bicubic}, net: {kind: bicubic}}", "differ only in capitals"),
    ],
    ids=range(6),
)
def test_settings_past_a_limit_are_refused(tmp_path, text, message):
    with pytest.raises(DprimeError, match=message):
        from_file(tmp_path, text)


@pytest.mark.parametrize("preset", PRESETS)
def test_no_preset_overrides_what_a_user_edits_in_config_yaml(preset):
    defaults, sizes = (dict(leaves(read_yaml(PIPELINE / name))) for name in ("config.yaml", f"presets/{preset}.yaml"))
    assert not defaults.keys() & sizes.keys()


def test_the_reference_is_current():
    assert (PIPELINE / "docs/settings.md").read_text().strip() == reference(), "run: make reference"


def test_the_docs_map_every_figure_to_its_file():
    listed = re.findall(r"^\| (\d\w*) \| `(\w+)`", (PIPELINE / "docs/outputs.md").read_text(), re.MULTILINE)
    figures = Plan(load_config({"preset": "smoke"})).figures
    numbers = {name: number_in_paper(name).removeprefix("Figure ") for name in figures}
    planned = [(number, name) for name, number in numbers.items() if number and name != "search_breast_stimuli"]
    assert sorted(planned) == sorted(listed)
    assert {int(number.rstrip("ab")) for number, _ in planned} == set(range(1, 16))
