"""The workflow as users meet it: installed, and run in an empty folder."""

import re
import shutil
import subprocess

import numpy as np
import psutil
import pytest
import SimpleITK as sitk

from dprime.paths import PIPELINE
from dprime.workflow.config.files import read_yaml

SMOKE = ("--cores", "2", "--config", "preset=smoke")


def test_one_figure_can_be_asked_for_alone_and_with_a_profile_of_the_package(fresh):
    fresh("run", "results/quick/figures/gabor_channels.pdf", "--profile", "profiles/workstation")
    log = next(fresh.folder.glob(".snakemake/log/*")).read_text()
    assert int(re.search(r"resources: mem_mb=\D*(\d+)", log)[1]) < psutil.virtual_memory().total / 1e6
    assert {path.parent.parent.name for path in fresh.folder.glob("results/quick/work/*/*/manifest.json")} == {
        "figures"
    }
    assert (fresh.folder / "results/quick/figures/gabor_channels.png").exists()


def test_the_scheduler_wakes_only_when_a_job_ends(fresh):
    settings = ("--config", "preset=smoke", "studies=[network_depth]")
    output = fresh("run", "--until", "draw_backgrounds", "--cores", "1", "--verbose", *settings)
    assert 0 < output.count("Ready jobs:") <= output.count("Finished jobid")


def test_a_cluster_computes_on_gpus_unless_it_is_told_not_to(fresh):
    def stores(*options):
        output = fresh("run", "--dry-run", *options, environment={"CUDA_VISIBLE_DEVICES": ""})
        return {*re.findall(r"backgrounds/test_0-\w+", output)}

    cpu, gpu = stores("--cores", "2", "--jobs", "2"), stores("--profile", "slurm")
    assert cpu == stores("--profile", "slurm", "--resources", "gpu=0") != gpu == stores("--config", "device=gpu")


def test_a_folders_own_files_neither_replace_our_profile_nor_go_unread(fresh):
    for folder in ("default", "profiles/default"):
        (fresh.folder / folder).mkdir(parents=True)
    (fresh.folder / "profiles/default/config.yaml").write_text("keep-going: true")
    (fresh.folder / "dprime.yml").write_text("preset: smoke\nstudies: [network_depth]\ntasks:\n  # rayleigh: {crop: 8}")
    output = fresh("run", "--dry-run")
    assert "results/smoke/" in output and re.search(
        r"profiles? profiles/default and .*pipeline/profiles/default", output
    )
    (fresh.folder / "dprime.yaml").write_text("# seed: 1")
    assert "both dprime.yaml and dprime.yml" in fresh("run", status=1)
    assert "results/quick/" in fresh("run", "--dry-run", "--configfile", "dprime.yaml")


def test_the_paper_presets_graph_builds(fresh):
    jobs = dict(re.findall(r"^(\w+) +(\d+)$", fresh("run", "--dry-run", "--config", "preset=paper"), re.MULTILINE))
    assert (jobs["train_restorer"], jobs["train_network_observer"]) == (
        str(5 * 2 + 7 + 1),
        str(5 * 4 + 3 * 4 * 5 + 2 * 2 * 2),
    )


def test_a_mistake_in_the_starting_config_stops_the_run_in_one_message(fresh):
    fresh("init")
    config = fresh.folder / "dprime.yaml"
    config.write_text(config.read_text().replace("sigma_g: 0.35", "sigma_gg: 0.35"))
    output = fresh("run", status=1)
    assert (
        "'tasks.rayleigh.degradation.sigma_gg'. The nearest valid one is 'tasks.rayleigh.degradation.sigma_g'" in output
    )
    assert "Traceback" not in output and not (fresh.folder / "results").exists()
    assert "exists already" in fresh("init", status=1) and "sigma_gg" in config.read_text()


@pytest.mark.slow
def test_the_study_in_the_usage_page_runs_with_repeats(fresh):
    example = re.search(
        r"## A study of your own.*?```yaml\n(.*?)```", (PIPELINE / "docs/usage.md").read_text(), re.DOTALL
    )
    (fresh.folder / "dprime.yaml").write_text(example[1])
    fresh("run", *SMOKE, "repeats=2")
    detection, repeats = fresh.table("detection"), fresh.table("repeats")
    assert len(repeats) == 2 * len(detection) == 16 and (detection["auc_training_sd"] > 0).all()
    noise = detection.query("images == 'lr' and observer == 'cho'").set_index("tasks.rayleigh.degradation.sigma_g")[
        "auc"
    ]
    assert noise[0.1] > noise[1.0]
    assert (fresh.folder / "results/smoke/figures/noise_level_auc.png").exists()


@pytest.mark.slow
def test_the_studies_past_the_papers_reach_the_report(fresh):
    shifts = read_yaml(PIPELINE / "config.yaml")["designs"]["distribution_shift"]["shifts"]
    fresh("run", *SMOKE, "studies=[task_aware, distribution_shift]")
    tradeoffs, alarms = fresh.table("tradeoffs"), fresh.table("false_alarms").query("study == 'distribution_shift'")
    assert set(tradeoffs.query("detection_weight == 1")["against"]) == {"lr", "best_lr", "mse_only"}
    assert alarms["images"].value_counts().to_dict() == dict.fromkeys(["hr", "lr", "srcnn"], 1 + len(shifts))
    psnr = fresh.table("fidelity").query("shift == 'more_blur'").set_index("images")["psnr"]
    assert tradeoffs.query("shift == 'more_blur'")["psnr_change"].tolist() == pytest.approx(
        [psnr["srcnn"] - psnr["lr"]] * 2
    )
    page = (fresh.folder / "results/smoke/report.html").read_text()
    assert (
        "Against the best observer found on LR images" in page and "figures/distribution_shift_worst_cases.pdf" in page
    )


def search_example(heading):
    return re.search(rf"### {heading}.*?```yaml\n(.*?)```", (PIPELINE / "docs/search.md").read_text(), re.DOTALL)[1]


@pytest.mark.slow
def test_a_restorer_before_search_observers_in_the_mixed_task(fresh):
    fresh(
        "run",
        *SMOKE,
        "studies=[search_restored]",
        "designs={search_restored: {observers: [ideal], vary: {signal: [either]}}}",
    )
    rows, fidelity = fresh.table("search").set_index("images"), fresh.table("fidelity").set_index("images")
    assert rows.loc["hr", "efficiency"] == 1 and "not ideal" in rows.loc["srcnn", "note"]
    assert fidelity.loc["srcnn", "mse"] < fidelity.loc["lr", "mse"]


@pytest.mark.slow
def test_a_users_label_volume_with_mask_rcnn_from_random_weights(fresh):
    volume = sitk.GetImageFromArray(np.random.default_rng(0).choice(np.uint8([1, 29]), (20, 60, 35), p=[0.9, 0.1]))
    volume.SetSpacing((2, 2, 2))
    sitk.WriteImage(volume, str(fresh.folder / "breast.mhd"))
    (fresh.folder / "dprime.yaml").write_text(search_example("Your own label volume"))
    design = "designs={search_breast: {observers: [cho, mask_rcnn], vary: {signal: [mass]}}}"
    fresh("run", *SMOKE, "studies=[search_breast]", design, "search_observers={mask_rcnn: {backbone: random}}")
    rows = fresh.table("search").set_index("observer")
    assert rows.loc["cho", "auc"] > 0.8 and "from random weights" in rows.loc["mask_rcnn", "note"]
    page = (fresh.folder / "results/smoke/report.html").read_text()
    assert "three bands that do not touch" in page and "trained from random weights" in page


@pytest.mark.slow
def test_a_users_slices_with_a_table_of_locations(fresh):
    random, lines, (y, x) = np.random.default_rng(0), ["file,signal,x,y,patient"], np.mgrid[:60, :90]
    for number in range(90):
        signal, row, column = (
            ("none", "mass", "calcification")[number % 3],
            random.integers(15, 45),
            random.integers(15, 75),
        )
        lesion = np.hypot(y - row, x - column) <= {"none": -1, "mass": 6, "calcification": 1}[signal]
        np.save(fresh.folder / f"{number}.npy", 100 + random.normal(size=y.shape) + 6 * lesion)
        lines.append(f"{number}.npy,{signal},{column},{row},patient {number // 3}")
    (fresh.folder / "slices.csv").write_text("\n".join(lines))
    (fresh.folder / "dprime.yaml").write_text(search_example("Your own slices").replace("0.14", "0.5"))
    fresh("run", *SMOKE, "studies=[search_breast]")
    rows = fresh.table("search").query("observer == 'cho'")
    assert (rows["lroc_area"] > 0.9).all() and rows[["n_absent", "n_present"]].to_numpy().tolist() == [[12, 12]] * 2


@pytest.mark.slow
def test_training_that_diverges_fails_with_its_cause(fresh):
    output = fresh(
        "run", *SMOKE, "studies=[network_depth]", "restorers={srcnn: {training: {learning_rate: 1e30}}}", status=1
    )
    assert "training diverged. Lower its learning_rate" in output


@pytest.mark.slow
def test_it_runs_when_installed_from_a_git_url(install, tmp_path):
    repository = shutil.copytree(PIPELINE, tmp_path / "repository", ignore=shutil.ignore_patterns(".*", "results"))
    git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for arguments in (["init"], ["add", "."], ["commit", "-m", "test"]):
        subprocess.run([*git, *arguments], check=True, capture_output=True)
    dprime = install(f"git+{repository.as_uri()}")
    np.save(dprime.folder / "a.npy", np.random.default_rng(0).normal(size=(20, 8, 8)))
    task = "tasks={own: {kind: images, versions: {a: {absent: 'a.npy[:10]', present: 'a.npy[10:]'}}}}"
    dprime("run", *SMOKE, "studies=[own]", task, "designs={own: {task: own, images: [a], observers: [npw]}}")
    commit = subprocess.run([*git, "rev-parse", "HEAD"], capture_output=True, text=True).stdout.strip()
    assert commit in (dprime.folder / "results/smoke/report.html").read_text()
