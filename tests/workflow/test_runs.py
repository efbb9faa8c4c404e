"""Runs that are killed, damaged, starved and changed. Most start from one small study."""

import json
import os
import random
import re
import shutil
import signal
import subprocess
import time
from contextlib import suppress

import numpy as np
import pytest
import yaml
from scipy import io

from dprime.io.store import Store
from dprime.paths import PIPELINE

pytestmark = pytest.mark.slow

SMALL = {
    "preset": "smoke",
    "studies": ["small"],
    "designs": {"small": {"task": "rayleigh", "images": ["hr", "lr"], "observers": ["rho", "cho"]}},
    "linear_training": {"images": 500, "validation_images": 100},
    "jobs": {"shard_images": 500, "stored_training_backgrounds": 500},
}
NETWORKS = {
    "designs": {"small": {"task": "rayleigh", "images": ["lr", "srgan"], "observers": ["cho", "resnet"]}},
    "restorers": {"srgan": {"training": {"steps": 200, "adversarial": {"steps": 60}}}},
    "observers": {"resnet": {"blocks": [1, 2], "training": {"steps": 100, "validate_every": 50}}},
    "jobs": {"shard_images": 250, "stored_training_backgrounds": 500},
}
RUN = ("run", "--cores", "2")
SNAKEMAKE = {"program": ["-m", "snakemake"]}


@pytest.fixture(autouse=True, scope="module")
def on_the_cpu():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CUDA_VISIBLE_DEVICES", "")
        yield


def configure(dprime, **more):
    (dprime.folder / "dprime.yaml").write_text(yaml.safe_dump(SMALL | more))
    return dprime


def finished(dprime):
    """When each finished step's manifest was written."""
    found = {}
    # Not by walking the whole tree, in which a live run renames and deletes folders.
    pattern = "results/smoke/work/*/*/manifest.json"
    for path in [*dprime.folder.glob(pattern), *dprime.folder.glob(f"imaging/{pattern}")]:
        with suppress(FileNotFoundError):
            if path.parent.suffix != ".draft":
                found[f"{path.parents[1].name}/{path.parent.stem}"] = path.stat().st_mtime_ns
    return found


def computed(dprime, *arguments, **options):
    """The steps that a command computes, without their hashes."""
    before = finished(dprime)
    dprime(*arguments, **options)
    return sorted(name.rpartition("-")[0] for name, date in finished(dprime).items() if before.get(name) != date)


@pytest.fixture(scope="module")
def original(install):
    dprime = configure(install())
    dprime(*RUN)
    return dprime


@pytest.fixture
def done(original, fresh):
    """A copy of the finished run."""
    subprocess.run(["cp", "-a", f"{original.folder}/.", fresh.folder], check=True)
    return fresh


def kill(process):
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def test_a_run_killed_ten_times_gives_the_tables_of_an_unbroken_one(install):
    unbroken, broken = (configure(install(), **NETWORKS) for _ in range(2))
    unbroken(*RUN)
    chance, kept, doubted, log = random.Random(0), {}, set(), broken.folder / "output"
    counts = sorted(chance.sample(range(1, len(finished(unbroken)) - 2), 6))
    # Each point is some time after so many steps have finished, or after a given training's first checkpoint.
    trainings = {"srgan-*/1.pt", "srgan-*/2.pt", "resnet_on_lr-*/1.pt", "resnet_on_srgan-*/2.pt"}

    def has_reached_a_point():
        for pattern in trainings:
            if list(broken.folder.glob(f"results/smoke/work/checkpoints/*{pattern}")):
                trainings.remove(pattern)
                return True
        return counts and len(finished(broken)) >= counts[0] and counts.pop(0)

    options = {"environment": {"DPRIME_CHECKPOINT_SECONDS": "0"}, "start_new_session": True}
    with log.open("w") as output:
        for _ in range(10):
            process = broken.start("run", "--cores", "1", stdout=output, stderr=output, **options)
            try:
                while not has_reached_a_point():
                    assert process.poll() is None, log.read_text()[-3000:]
                    time.sleep(0.005)
                time.sleep(chance.uniform(0, 0.1))
            finally:
                kill(process)
            assert process.returncode == -signal.SIGKILL
            # Snakemake does not trust the newest, if the kill came before it saw that job end.
            steps = sorted(finished(broken).items(), key=lambda item: item[1])
            doubted |= {*steps[-1:]}
            kept = dict(step for step in steps if step not in doubted) | kept
    text = log.read_text() + broken(*RUN)
    assert broken.tables() == unbroken.tables()
    assert kept and finished(broken).items() >= kept.items()  # nothing finished was computed again
    assert re.search(r"srgan: training goes on from its checkpoint, at step [1-9]", text)
    assert not list(broken.folder.glob("results/smoke/work/checkpoints/*/*.pt"))


def test_a_live_run_is_not_disturbed_and_the_jobs_that_outlive_one_are_waited_for(original, fresh):
    first = configure(fresh).start(*RUN, start_new_session=True, stderr=subprocess.DEVNULL)
    try:
        while not list(fresh.folder.glob("results/smoke/work/backgrounds/*")):
            assert first.poll() is None
            time.sleep(0.01)
        os.killpg(first.pid, signal.SIGSTOP)
        assert f"Another run is using results/smoke (process {first.pid} on" in fresh(*RUN, status=1)
        first.kill()  # its jobs stay
        first.wait()
        with fresh.start(*RUN, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL) as second:
            assert any("waiting for process" in line for line in second.stderr)
            os.killpg(first.pid, signal.SIGCONT)
            output = second.stderr.read()
    finally:
        kill(first)
    assert second.returncode == 0, output
    assert fresh.tables() == original.tables()


def test_forcing_computes_again_and_two_runs_give_the_same_bytes(original, done):
    assert len(computed(done, *RUN, "--forceall")) == len(finished(original))
    assert done.tables() == original.tables()
    assert "Nothing to be done" in done(*RUN)


def test_two_threads_give_the_images_and_the_linear_aucs_of_one(original, fresh):
    configure(fresh, jobs=SMALL["jobs"] | {"threads": 2})(*RUN)
    assert "2 thread(s)" in next(fresh.folder.glob("results/smoke/logs/measured/*.log")).read_text()
    stores = [sorted(each.folder.glob("results/smoke/work/measured/*/")) for each in (original, fresh)]
    assert len(stores[0]) == 2
    for one, two in zip(*stores, strict=True):
        np.testing.assert_array_equal(Store(one).read("test"), Store(two).read("test"))
    np.testing.assert_allclose(fresh.table("detection")["auc"], original.table("detection")["auc"], atol=1e-6, rtol=0)


def test_changed_settings_compute_only_what_is_new_and_show_only_what_is_in_force(original, done):
    results = done.folder / "results/smoke"
    other = {"task": "rayleigh", "images": ["lr"], "observers": ["rho", "cho"], "vary": {"signal_length": [7, 8]}}
    configure(done, studies=["other"], designs={"other": other})
    new = [name for name in computed(done, *RUN) if not name.startswith(("studies", "figures"))]
    assert new == ["linear_observers/rayleigh8_cho_rho_on_lr", "measured/rayleigh8_lr"]
    assert set(done.table("detection")["study"]) == {"other"}
    assert {path.name.partition("_")[0] for path in results.glob("figures/*")} == {"other"}

    shutil.rmtree(done.folder / ".snakemake")  # all that Snakemake knows of earlier settings
    assert computed(configure(done), *RUN) == [] and done.tables() == original.tables()
    assert {path.name.partition("_")[0] for path in results.glob("figures/*")} == {"small"}


@pytest.mark.parametrize("file", ["measured/*lr*/test/c/0/0/0", "linear_observers/*lr*/scores.csv"])
def test_a_corrupt_file_is_named_when_it_is_read_and_then_computed_afresh(original, done, file):
    (path,) = done.folder.glob(f"results/smoke/work/{file}")
    path.write_bytes(path.read_bytes()[::-1])
    reader = "train_linear_observers" if "measured" in file else "tabulate_study"
    output = done(*RUN, "--forcerun", reader, status=1)
    assert re.search(r"Error in .*_lr-\S+ .*corrupt.* Run again, and it will be computed afresh", output)
    assert re.search(r"smoke/work/(.*?)-", str(path))[1] in computed(done, *RUN)
    assert done.tables() == original.tables()


def test_deleting_a_store_reruns_just_it_and_what_follows_as_a_dry_run_says(original, done):
    def files():
        return {path: path.stat().st_mtime_ns for path in done.folder.glob("results/**/*")}

    shutil.rmtree(next(done.folder.glob("results/smoke/work/measured/*lr*")))
    before = files()
    named = re.findall(r"^Job \d+: (?:Simulate|Fit|Draw|Train|Score|Tabulate) ", done(*RUN, "--dry-run"), re.MULTILINE)
    assert files() == before
    steps = computed(done, *RUN)
    assert len(named) == len(steps) and done.tables() == original.tables()
    assert [name for name in steps if not name.startswith("figures")] == [
        "linear_observers/rayleigh7_cho_rho_on_lr",
        "measured/rayleigh7_lr",
        "studies/small",
    ]


def test_snakemake_lists_every_store_and_can_delete_them(done):
    stores = [path.relative_to(done.folder) for path in done.folder.glob("results/**/*.zarr")]
    summary = done(*RUN, "--summary")
    assert len(stores) == 5 and all(f"{store}\t" in summary for store in stores)
    done(*RUN, "--delete-all-output")
    assert {path.suffix for path in done.folder.glob("results/**/*") if path.is_file()} <= {".log", ".lock", ".txt"}


def on_a_disk(options, script='"$@"'):
    """Runs a command with ./results on a file system of its own, which ends with the command."""
    if subprocess.run(["unshare", "-rm", "mount", "-t", "tmpfs", "none", "/tmp"], capture_output=True).returncode:
        pytest.skip("A small disk needs a mount namespace")
    mount = f"mkdir -p results && mount -t tmpfs -o {options} none results"
    return ["unshare", "-rm", "bash", "-c", f"{mount} && {script}", "bash"]


@pytest.mark.parametrize(("options", "error"), [("size=20m", "needs about 15. MB of disk"), ("ro", "is read-only")])
def test_a_small_or_read_only_disk_is_refused_before_any_job(fresh, options, error):
    output = configure(fresh)(*RUN, within=on_a_disk(options), status=1)
    assert re.search(f"Error: .*{error}", output) and "Traceback" not in output and "jobs done" not in output


def test_a_disk_that_fills_during_a_run_is_named_and_the_run_goes_on_once_it_has_room(original, fresh):
    script = '! "$@" --no-hooks && mount -o remount,size=200m results && "$@" && cp -r results kept'
    output = configure(fresh)(*RUN, within=on_a_disk("size=20m", script))
    assert "The disk is full" in output
    (fresh.folder / "kept").replace(fresh.folder / "results")
    assert fresh.tables() == original.tables()


def test_names_from_a_config_stay_text(fresh):
    names = ["=$(touch run)`touch run`;<b>{x}.mat", "../up/'é\".mat"]
    (fresh.folder.parent / "up").mkdir()
    for name in names:
        io.savemat(fresh.folder / name, {"MaskMC": np.full((200, 200, 2), 255, np.float32)})
    variable = "tasks.calcification.signal.file"
    design = {"task": "calcification", "images": ["hr"], "observers": ["cho"], "vary": {variable: names}}
    before = set(configure(fresh, designs={"small": design}).folder.parent.rglob("*"))
    fresh(*RUN)
    assert list(fresh.table("detection")[variable]) == [f"'{names[0]}", names[1]]
    page = (fresh.folder / "results/smoke/report.html").read_text()
    assert "&lt;b&gt;{x}.mat" in page and "<b>{x}" not in page
    made = [path for path in set(fresh.folder.parent.rglob("*")) - before if not path.is_relative_to(fresh.site)]
    assert {path.relative_to(fresh.folder).parts[0] for path in made} == {"results", ".snakemake"}
    assert "studies" in configure(fresh, studies=["../small"], designs={"../small": design})(*RUN, status=1)


def test_it_is_a_module_of_the_workflow_in_the_docs(original, fresh):
    docs = (PIPELINE / "docs/clusters.md").read_text()
    (fresh.folder / "Snakefile").write_text(re.search(r"```python\n(.*?)```", docs, re.DOTALL)[1])
    (fresh.folder / "mine.yaml").write_text(json.dumps({"dprime": SMALL}))
    assert "Report:  imaging/results/smoke/report.html" in fresh("--cores", "2", **SNAKEMAKE)
    table = fresh.folder / "imaging/results/smoke/tables/detection.csv"
    assert table.read_bytes() == original.tables()["detection.csv"] and not (fresh.folder / "results").exists()
    for script in fresh.site.rglob("*.py"):  # as reinstalling does
        script.touch()
    assert computed(fresh, "--cores", "2", "--rerun-triggers", "input", "mtime", "params", **SNAKEMAKE) == []


def test_the_rule_in_the_docs_reads_restored_images_and_weights(fresh):
    module, rule = re.findall(r"```python\n(.*?)```", (PIPELINE / "docs/clusters.md").read_text(), re.DOTALL)
    (fresh.folder / "Snakefile").write_text(module + rule)
    (fresh.folder / "mine.yaml").write_text(json.dumps({"dprime": {"preset": "smoke", "studies": ["network_depth"]}}))
    steps = computed(fresh, "--cores", "2", "srcnn.txt", **SNAKEMAKE)
    assert {name.partition("/")[0] for name in steps} == {"backgrounds", "restorers", "restored"}
    assert re.fullmatch(r"[1-9]\d+ images, from [1-9]\d+ weights\n", (fresh.folder / "srcnn.txt").read_text())


def test_jobs_run_in_the_conda_environment(original, fresh):
    if not shutil.which("conda"):
        pytest.skip("--sdm conda needs conda")
    configure(fresh, designs=NETWORKS["designs"])(*RUN, "--sdm", "conda")
    assert "Activating conda environment" in "".join(log.read_text() for log in fresh.folder.glob(".snakemake/log/*"))
    ours, theirs = (each.table("detection").query("observer == 'cho' and images == 'lr'") for each in (original, fresh))
    assert theirs["auc"].item() == pytest.approx(ours["auc"].item(), abs=0.01)
