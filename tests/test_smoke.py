"""One whole run of the smoke preset: installed, and run in an empty folder."""

import json
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from dprime.workflow.config.load import load_config
from dprime.workflow.disk import disk_bytes
from dprime.workflow.plan import Plan

SMOKE = ("--cores", "2", "--config", "preset=smoke")


pytestmark = pytest.mark.slow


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
    assert set(finished.table("claims")["verdict"]) <= {
        "holds",
        "does not hold",
        "negligible",
        "inconclusive",
        "not tested",
    }


def test_the_search_table_orders_the_observers(finished):
    rows = finished.table("search").query("study == 'search_noise' and signal == 'calcification'").set_index("observer")
    assert rows.loc["ideal", "amplitude"] < rows.loc["cho", "amplitude"] < rows.loc["npwe", "amplitude"]
    assert rows.loc["cho", "efficiency"] == pytest.approx(
        (rows.loc["ideal", "amplitude"] / rows.loc["cho", "amplitude"]) ** 2
    )
    assert rows.loc["cho", "pc"] == pytest.approx(0.6, abs=0.02) and rows.loc["cho", "published"] == 0.16


def test_the_kept_scores_give_the_tables_auc(finished):
    row = finished.table("detection").query("observer == 'resnet'").iloc[-1]
    scores = json.loads(finished("roc", f"results/smoke/{row['scores']}", "--json").partition("\nNote")[0])["scores"]
    of_all_pairs, cases = {each["name"]: each["auc"] for each in scores}[row["scores_column"]], row["n_absent"]
    twins = pd.read_csv(finished.folder / "results/smoke" / row["scores"]).pivot(index="case", columns="label")
    wins = (np.sign(twins[row["scores_column"], 1] - twins[row["scores_column"], 0]) + 1).sum() / 2
    assert (of_all_pairs * cases**2 - wins) / (cases * (cases - 1)) == pytest.approx(row["auc"])


def test_the_report_stands_alone_and_holds_every_figure_and_claim(finished):
    page = (finished.folder / "results/smoke/report.html").read_text()
    assert (
        page.count('src="data:image/png') == page.count("src=") == len(Plan(load_config({"preset": "smoke"})).figures)
    )
    assert page.count('<span class="verdict') == len(finished.table("claims"))
    assert "<link" not in page


def test_the_planned_disk_space_covers_what_a_run_takes(finished):
    plan = Plan(load_config({"preset": "smoke"}))
    planned = np.array([disk_bytes(step) for step in plan.steps.values()])
    files = [(finished.folder / plan.folder(step)).rglob("*") for step in plan.steps.values()]
    taken = np.array([sum(file.stat().st_size for file in own if file.is_file()) for own in files])
    assert taken.sum() < planned.sum() < 1.2 * taken.sum() and (taken < planned + 1e6).all()


def test_a_second_run_does_nothing_even_after_reinstalling(finished):
    for file in finished.site.rglob("*.py"):
        file.touch()
    assert "Nothing to be done" in finished("run", *SMOKE)


def test_a_restyled_figure_retrains_nothing(finished):
    style = finished.site / "dprime/core/figure_style.py"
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


def test_clean_keeps_the_work_behind_the_report_on_show(finished):
    assert "use all that dprime has" in finished("clean", "--yes", "--config", "preset=smoke", "seed=1")
    assert "Nothing to be done" in finished("run", *SMOKE)
