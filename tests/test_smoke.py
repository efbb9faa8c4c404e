"""One whole run of the smoke preset: installed, and run in an empty folder."""

import io
import json
import re
import shutil
import unicodedata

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
    assert re.search(r"SRCNN[^=]*PSNR changes by \+[12]\.\d", " ".join(finished.output.split()))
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
    assert page.count('<span class="claim') == len(finished.table("claims"))
    assert "<link" not in page


@pytest.fixture(scope="module")
def report(finished, chromium):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(viewport={"width": 360, "height": 640})
        page.goto((finished.folder / "results/smoke/report.html").as_uri())
        yield page


def test_a_phone_shows_the_answer_and_each_verdict(report):
    assert report.locator(".answer").first.bounding_box()["y"] < 320
    assert report.evaluate("document.documentElement.scrollWidth") <= 360
    boxes = [each.bounding_box() for each in report.locator(".verdict, .claim").all()]
    assert len(boxes) > 40 and all(0 <= box["x"] <= box["x"] + box["width"] <= 360 for box in boxes)


def test_every_link_of_the_report_leads_somewhere(finished, report):
    links = {each.get_attribute("href") for each in report.locator("a").all()}
    assert {"figures/auc_by_length.pdf", "tables/published.csv", "#figure-rho_templates"} < links
    for link in (each for each in links if not each.startswith("https://doi.org/")):
        assert (
            report.locator(link).count() == 1 if link[0] == "#" else (finished.folder / "results/smoke" / link).exists()
        )
    assert "Not made" not in report.content()


def test_a_printed_report_holds_every_cell_and_paragraph(report):
    from pypdf import PdfReader

    pages = PdfReader(io.BytesIO(report.pdf())).pages
    printed = unicodedata.normalize("NFKC", "".join("".join(page.extract_text() for page in pages).split()))
    parts = report.locator("details td, .methods p, .answer").all_text_contents()
    words = {unicodedata.normalize("NFKC", word) for part in parts for word in part.split()}
    assert len(parts) > 500 and [word for word in words if word not in printed] == []
    # What is wider than the paper would be cut off, though its text is in the file.
    report.emulate_media(media="print")
    report.set_viewport_size({"width": 718, "height": 1000})  # A4 less its margins
    assert report.evaluate("document.documentElement.scrollWidth") <= 718


def test_search_results_name_their_amplitude_and_share_one_ideal_observer(finished):
    detection, search = (finished.table(name).query("study == 'search_noise'") for name in ("detection", "search"))
    assert detection["amplitude"].tolist() == search["reference_amplitude"].tolist()
    mass = search.query("signal == 'mass'").set_index("observer")
    evidence = finished.table("claims").query("claim.str.startswith('For the mass')")["evidence"].item()
    change = float(re.search(r"cho \(mass\) against the published 0.81: (\S+)%", evidence)[1])
    assert change == pytest.approx(100 * (mass.loc["cho", "efficiency"] / 0.81 - 1), abs=0.06)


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
