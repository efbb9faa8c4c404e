"""The workflow as users meet it: installed, and run in an empty folder."""

import json
import re
import shutil
import subprocess

import numpy as np
import psutil
import pytest
import SimpleITK as sitk
from PIL import Image

from dprime.config.load import load_config
from dprime.paths import PIPELINE
from dprime.plan.costs import disk_bytes
from dprime.plan.jobs import Plan
from dprime.work.run import bytes_in

SMOKE = ("--cores", "2", "--config", "preset=smoke")


@pytest.fixture(scope="module")
def finished(install):
    dprime = install()
    dprime.output = dprime("run", *SMOKE)
    return dprime


def test_a_run_ends_with_its_findings_and_its_outputs(finished):
    assert re.search(r"SRCNN takes MSE from 0\.3\d+ to 0\.2\d+", finished.output)
    assert "results/smoke/report.html" in finished.output
    for name in Plan(load_config({"preset": "smoke"})).figures:
        figure = finished.folder / "results/smoke/figures" / name
        assert Image.open(figure.with_suffix(".png")).convert("L").entropy() > 0.3  # not blank
        assert figure.with_suffix(".pdf").read_bytes().startswith(b"%PDF")


def test_the_tables_have_a_row_for_each_condition(finished):
    detection, fidelity = finished.table("detection"), finished.table("fidelity")
    counts = detection["study"].value_counts()
    assert [counts[study] for study in ("signal_length", "network_depth", "observer_capacity")] == [12, 6, 6]
    assert ((detection["auc_low"] < detection["auc"]) & (detection["auc"] < detection["auc_high"])).all()
    linear = detection.query("study == 'signal_length' and observer == 'cho'").set_index("images")
    assert linear.loc["hr", "auc"] > linear.loc["lr", "auc"] > 0.6
    for _, study in fidelity.groupby("study"):
        lr, restored = study.query("images == 'lr'").iloc[0], study.query("images != 'lr'")
        assert ((restored["mse"] < lr["mse"]) & (restored["psnr"] > lr["psnr"]) & (restored["ssim"] > lr["ssim"])).all()
    assert set(finished.table("claims")["verdict"]) <= {"holds", "does not hold", "inconclusive"}


def test_the_search_table_orders_the_observers(finished):
    rows = finished.table("search").query("study == 'search_noise' and signal == 'calcification'").set_index("observer")
    assert rows.loc["ideal", "amplitude"] < rows.loc["cho", "amplitude"] < rows.loc["npwe", "amplitude"]
    assert rows.loc["cho", "efficiency"] == pytest.approx(
        (rows.loc["ideal", "amplitude"] / rows.loc["cho", "amplitude"]) ** 2
    )
    assert rows.loc["cho", "pc"] == pytest.approx(0.6, abs=0.02) and rows.loc["cho", "published"] == 0.16


def test_the_kept_scores_give_the_tables_auc(finished):
    row = finished.table("detection").query("observer == 'resnet'").iloc[-1]
    scores = json.loads(finished("roc", f"results/smoke/{row['scores']}", "--json"))["scores"]
    assert {each["name"]: each["auc"] for each in scores}[row["scores_column"]] == pytest.approx(row["auc"])


def test_the_report_stands_alone_and_holds_every_figure_and_claim(finished):
    page = (finished.folder / "results/smoke/report.html").read_text()
    assert (
        page.count('src="data:image/png') == page.count("src=") == len(Plan(load_config({"preset": "smoke"})).figures)
    )
    assert page.count('<span class="verdict') == len(finished.table("claims"))
    assert "<link" not in page and "unknown (log deleted)" not in page


def test_the_planned_disk_space_covers_what_a_run_takes(finished):
    plan = Plan(load_config({"preset": "smoke"}))
    planned = np.array([disk_bytes(step) for step in plan.order])
    taken = np.array([bytes_in([finished.folder / plan.folder(step)]) for step in plan.order])
    assert taken.sum() < planned.sum() < 1.2 * taken.sum() and (taken < planned + 1e6).all()


def test_a_second_run_does_nothing_even_after_reinstalling(finished):
    for file in finished.site.rglob("*.py"):
        file.touch()
    assert "Nothing to be done" in finished("run", *SMOKE)


def test_a_restyled_figure_retrains_nothing(finished):
    style = finished.site / "dprime/figures/style.py"
    text = style.read_text()
    style.write_text(text.replace("#0072B2", "#0000FF"))
    try:
        rules = re.findall(r"^(\w+) +\d+$", finished("run", "--dry-run", *SMOKE), re.MULTILINE)
    finally:
        style.write_text(text)
    assert set(rules) == {"draw_figures", "withdraw_outdated", "publish_figure", "write_report", "all", "total"}


def test_the_tables_alone_give_the_same_result_figures(finished, tmp_path):
    results = finished.folder / "results/smoke"
    shutil.copytree(results / "tables", tmp_path / "tables")
    shutil.copy(results / "provenance.json", tmp_path)
    finished("redraw", tmp_path, "--output", tmp_path / "again")
    redrawn = list((tmp_path / "again").glob("*.png"))
    assert {"auc_by_length", "image_spectra", "auc_by_blocks", "search_noise_curves"} < {file.stem for file in redrawn}
    assert [file.name for file in redrawn if file.read_bytes() != (results / "figures" / file.name).read_bytes()] == []


def test_snakemakes_own_report_works(finished):
    finished("run", "--report", "workflow.html", *SMOKE)
    assert "auc_by_length" in (finished.folder / "workflow.html").read_text()


def test_one_figure_can_be_asked_for_alone_and_with_a_profile_of_the_package(fresh):
    output = fresh("run", "results/quick/figures/gabor_channels.pdf", "--profile", "profiles/workstation")
    assert int(re.search(r"resources: mem_mb=\D*(\d+)", output)[1]) < psutil.virtual_memory().total / 1e6
    assert [path.name for path in (fresh.folder / "results/quick/work/steps").iterdir()] == ["figures"]
    assert (fresh.folder / "results/quick/figures/gabor_channels.png").exists()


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
    fresh("run", *SMOKE, "studies=[task_aware, distribution_shift]")
    tradeoffs, alarms = fresh.table("tradeoffs"), fresh.table("false_alarms").query("study == 'distribution_shift'")
    assert set(tradeoffs.query("detection_weight == 1")["against"]) == {"lr", "best_lr", "mse_only"}
    assert alarms["images"].value_counts().to_dict() == {"hr": 6, "lr": 6, "srcnn": 6}
    psnr = fresh.table("fidelity").query("shift == 'more_blur'").set_index("images")["psnr"]
    assert tradeoffs.query("shift == 'more_blur'")["psnr_change"].tolist() == pytest.approx(
        [psnr["srcnn"] - psnr["lr"]] * 2
    )
    page = (fresh.folder / "results/smoke/report.html").read_text()
    assert "AUC against the best LR observer found" in page and "figures/distribution_shift_worst_cases.pdf" in page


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
    dprime("run", *SMOKE, "studies=[network_depth]")
    commit = subprocess.run([*git, "rev-parse", "HEAD"], capture_output=True, text=True).stdout.strip()
    assert commit in (dprime.folder / "results/smoke/report.html").read_text()
