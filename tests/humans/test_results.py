"""From a run's images, through scripted readers, to the run's tables."""

import io
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from in_process import compute
from PIL import Image

from dprime.cli.read import read
from dprime.core.nested import merged
from dprime.errors import DprimeError
from dprime.humans.answers import readers_of
from dprime.humans.server import create_app
from dprime.humans.study import ReaderStudy
from dprime.workflow.config.load import load_config
from dprime.workflow.plan import Plan

SEARCH = {
    "preset": "smoke",
    "studies": ["look"],
    "designs": {"look": {"task": "search_noise", "images": ["hr", "lr"], "observers": ["ideal", "cho"]}},
    "tasks": {
        "search_noise": {
            "background": {"width": 80},
            "test_images": 24,
            "validation_images": 24,
            "degradation": {"sigma_g": 1},
            "lesions": {"calcification": {"amplitude": 120, "matched_pc": None}},
        }
    },
}


def tabulate(settings):
    """The steps behind the first study's tables, in this process."""
    Path("dprime.yaml").write_text(yaml.safe_dump(settings))
    plan = compute(settings)
    folder = Path(plan.folder(next(iter(plan.studies.values())).tables))
    return {file.stem: pd.read_csv(file) for file in folder.glob("*.csv")}


def read_all(script, folder, names, errs=lambda reader, case, version: False):
    """Readers who are told the truth, and are right unless `errs`."""
    app = create_app(study := ReaderStudy(Path(folder)))
    for number, name in enumerate(names):
        reader = script(study, name, app)
        for showing in next(each for each in readers_of(study) if each.name == name).order:
            cases = [study.cases[index] for index in showing.cases]
            choice = cases[-1].label != errs(number, cases[-1].number, showing.version)
            points = study.record["localise"] and (choice or len(cases) > 1)
            click = (cases[choice % len(cases)].location or [0, 0]) if points else None
            assert reader.answer(choice, click=click).status_code == 200
    return study


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


LOOK = """() => {
  const canvas = document.querySelector("#stage canvas"), box = canvas.getBoundingClientRect();
  const greys = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data;
  let count = 0, x = 0, y = 0;
  for (let i = 0; i < greys.length / 4; i++) {
    if (greys[4 * i] <= 125) continue;
    [count, x, y] = [count + 1, x + (i % canvas.width) + 0.5, y + Math.floor(i / canvas.width) + 0.5];
  }
  return count && [box.left + x / count, box.top + y / count];
}"""


def test_two_readers_in_chromium_reach_the_table_across_a_restart(serve, open_page):
    """They know only the screen. One points at the bright spot; the other says no to the first four that it sees."""
    assert "humans" not in {*tabulate(SEARCH)["search"]["observer"]}
    read("look", cases=8, practice=2, window=(100, 300), zoom=2, prepare=True)
    server, address = serve("readings/smoke-look")
    for name, denials in (("Keen", 0), ("Wary", 4)):
        page = open_page(address, name)
        page.keyboard.press("Enter")
        for trial in range(18):
            if trial in (0, 2, 10):
                page.wait_for_selector("#pause")
                page.keyboard.press("Space")
            page.wait_for_selector(f'body[data-step="choice"][data-trial="{trial}"]')
            spot = page.evaluate(LOOK)
            if spot and trial >= 2 and denials:
                spot, denials = None, denials - 1
            page.keyboard.press("y" if spot else "n")
            if spot:
                page.mouse.click(*spot)
            if restart := (name, trial) == ("Keen", 5):
                server.kill()
                server.wait()
            page.keyboard.press("4")
            if restart:
                server, _ = serve("readings/smoke-look", address.strip("/").rpartition(":")[2])
            if trial < 2:
                assert page.wait_for_selector('[data-step="feedback"] #prompt').inner_text().startswith("Correct.")
                page.keyboard.press("Enter")
        page.wait_for_selector("#finished")

    tables = tabulate(SEARCH)
    # A session has two lesions of each version, so Wary finds 2 of 4 in each.
    each = tables["readers"].query("role == 'reader'")
    columns = ["reader", "sensitivity", "specificity", "pc", "auc"]
    assert each[columns].values.tolist() == [["Keen", 1, 1, 1, 1], ["Wary", 0.5, 1, 0.75, 0.75]] * 2
    assert each["lroc_area"].tolist() == [1, 0.5] * 2 and set(each["distance_cm"]) == {60}
    for table, column in (("search", "pc"), ("detection", "auc")):
        humans = tables[table].query("observer == 'humans'")
        assert humans[["images", column, "n_present"]].values.tolist() == [["hr", 0.875, 4], ["lr", 0.875, 4]]
    assert tables["comparisons"].query("observer == 'humans'")[["difference", "verdict"]].values.tolist() == [
        [0, "undecided"]
    ]


def test_answers_count_only_on_the_very_images_that_were_read(script):
    faint = merged(SEARCH, {"tasks": {"search_noise": {"lesions": {"calcification": {"amplitude": 4}}}}})
    with pytest.raises(DprimeError, match="First do 'dprime run'"):
        read("search_noise", where=["signal=mass"], config=["preset=smoke"], prepare=True)
    tabulate(faint)
    read("look", prepare=True)
    study = ReaderStudy(Path("readings/smoke-look"))
    script(study, "unfinished").answer(0)
    assert "readings" not in Plan(load_config(faint)).studies["look"].tables.settings
    read_all(script, study.folder, "AB", lambda reader, case, version: case % (3 + reader) == 0)

    tables = tabulate(faint)
    models, scored = tables["readers"].query("role == 'model'"), tables["search"].query("observer != 'humans'")
    for column in ("auc", "pc", "lroc_area"):  # all 24 cases were read
        assert models[column].tolist() == pytest.approx(scored[column].tolist())
    assert scored["auc"].nunique() == 4 and set(tables["readers"]["reader"].dropna()) == {"A", "B"}
    assert models["pc_difference"].tolist() == pytest.approx((scored["pc"] - (16 + 18) / 48).tolist())

    def humans(task):
        tables = tabulate(merged(faint, {"tasks": {"search_noise": task}}))
        left_out = tables["readers"]["note"].astype(str).str.startswith("left out")
        return tables["search"].query("observer == 'humans'")["images"].tolist(), tables["readers"]["images"][
            left_out
        ].tolist()

    assert humans({"fidelity_images": 6}) == (["hr", "lr"], [])  # other steps, and the same images
    assert humans({"degradation": {"blur_sd": 2}}) == (["hr"], ["lr"])
    assert humans({"lesions": {"calcification": {"amplitude": 5}}}) == ([], ["hr", "lr"])
    with pytest.raises(DprimeError, match="other versions or settings"):
        read("look", prepare=True)


@pytest.mark.slow
def test_the_claim_on_readers_is_tested_once_they_have_read_both_lesions(script):
    settings = {"preset": "smoke", "studies": ["search_breast"], "designs": {"search_breast": {"observers": ["cho"]}}}
    settings["tasks"] = {"search_breast": {"background": {"height": 96, "width": 48, "pixel": 2, "voxel": 2}}}
    tabulate(settings)
    with pytest.raises(DprimeError, match="--where signal=calcification; --where signal=mass"):
        read("search_breast", prepare=True)
    evidence = []
    for signal in ("mass", "calcification"):
        read("search_breast", where=[f"signal={signal}"], prepare=True)
        study = read_all(script, f"readings/smoke-search_breast-{signal}", "AB", lambda r, case, _: case == r)
        tables = tabulate(settings)
        evidence += tables["claims"].query("claim.str.contains('falls short')")["evidence"].tolist()
    assert max(study.record["clusters"]) == 2  # 24 slices of 3 phantoms
    change = 100 * (tables["search"].query("observer == 'cho' and signal == 'mass'")["pc"].item() / (23 / 24) - 1)
    assert evidence[0].startswith("It needs") and f"2 readers (mass): {change:+.1f}%" in evidence[1]


@pytest.mark.slow
def test_readers_reach_the_figures_and_the_report_of_an_installed_run(fresh, script, monkeypatch):
    settings = merged(
        SEARCH,
        {
            "studies": ["look", "signal_length"],
            "designs": {"signal_length": {"images": ["hr", "lr"], "observers": ["cho"]}},
        },
    )
    (fresh.folder / "dprime.yaml").write_text(yaml.safe_dump(settings))
    fresh("run", "--cores", "2")
    monkeypatch.chdir(fresh.folder)
    fresh("read", "look", "--prepare")
    fresh("read", "signal_length", "--method", "2afc", "--cases", "40", "--prepare")
    assert "Nothing to be done" in fresh("run", "--cores", "2")
    for folder in Path("readings").iterdir():
        read_all(script, folder, ["A", "B"], lambda reader, case, version: case % (5 + reader - 2 * version) == 0)

    output = fresh("run", "--cores", "2")
    assert "0.81 for Humans on HR" in " ".join(output.split()) and not re.search(r"\] (Train|Fit|Simulate)", output)
    means = fresh.table("detection").query("observer == 'humans_2afc'")["auc"].tolist()
    direct = json.loads(fresh("mrmc", "readings/smoke-signal_length-7-2afc", "--json").partition("\nNote")[0])
    assert means == pytest.approx([each["auc"] for each in direct["treatments"]]) and means[0] > means[1]
    page = Path("results/smoke/report.html").read_text()
    assert page.count("<h3>Human readers") == page.count('_readers.pdf"') == 2 and "Test panel, at 60 cm" in page
    assert "Nothing to be done" in fresh("run", "--cores", "2")

    answers = Path("readings/smoke-look/answers/001.jsonl").read_bytes()
    fresh("run", "--cores", "2", "--delete-all-output")
    shutil.rmtree("results", ignore_errors=True)
    assert np.isfinite(json.loads(fresh("mrmc", "readings/smoke-look", "--json"))["f"])
    assert Path("readings/smoke-look/answers/001.jsonl").read_bytes() == answers


def test_answers_join_the_results_though_their_cases_are_no_longer_stored(script):
    """As with answers from before test cases had twins. Practice cases are simulated too, where none are stored."""
    design = {"task": "rayleigh", "images": ["lr", "wiener"], "observers": ["cho"]}
    settings = {"preset": "smoke", "studies": ["mine"], "designs": {"mine": design}}
    settings["background"] = {"size": 32, "clusters": 10}
    tabulate(merged(settings, {"tasks": {"rayleigh": {"test_images": 2000}}}))
    read("mine", cases=60, prepare=True)
    study = read_all(script, "readings/smoke-mine", "AB", lambda reader, case, _: case % (3 + reader) == 0)
    numbers = [study.cases[index].number for (index,) in study.trials]
    assert len({*numbers}) == 60 and max(numbers) > 750  # no case comes with its twin

    for twins, cases in ((False, 1000), (True, 500)):
        readers = tabulate(merged(settings, {"tasks": {"rayleigh": {"twins": twins}}}))["readers"]
        sizes = readers.set_index("role")[["n_absent", "n_present"]].sum(axis=1)
        assert sizes["mean"].tolist() == [60, 60] and sizes["model"].tolist() == [sum(n < cases for n in numbers)] * 2


def test_readers_of_a_users_own_regions_join_that_studys_tables(script):
    images = np.random.default_rng(0).normal(50, 4, (2, 30, 32, 32)).astype(np.float32)
    images[1, :, 7:10, 7:10] += 3
    images[1, :, 19:22, 21:24] += 3
    for label, name in enumerate(("absent", "present")):
        np.save(f"{name}.npy", images[label])
        np.save(f"{name}_stored.npy", images[label] + 1000)
    versions = {
        "plain": {"absent": "absent.npy", "present": "present.npy"},
        "stored": {"absent": "absent_stored.npy", "present": "present_stored.npy", "offset": -1000},
    }
    task = {"kind": "images", "versions": versions, "paired": True}
    task["regions"] = {"spots": {"centres": [[8, 8], [20, 22]], "size": 12, "disc": 3}}
    design = {"task": "mine", "images": ["plain", "stored"], "observers": ["npw"]}
    settings = {"preset": "smoke", "studies": ["mine"], "tasks": {"mine": task}, "designs": {"mine": design}}
    before = tabulate(settings)["detection"]
    read("mine", window=(0, 255), prepare=True)
    study = read_all(
        script, "readings/smoke-mine-spots", "AB", lambda r, case, version: case % (7 + r - 3 * version) == 0
    )

    cuts = np.stack([images[..., 2:14, 2:14], images[..., 14:26, 16:28]], 2).reshape(120, 12, 12)
    for index, case in enumerate(study.cases):
        shown = np.asarray(Image.open(io.BytesIO(study.image(1, index))))
        assert abs(shown - cuts[case.number]).max() < 0.501
        assert (case.label, case.group) == (case.number >= 60, case.number // 2)
    tables, scored = tabulate(settings), np.array([study.cases[index].number for (index,) in study.trials])
    assert tables["detection"]["auc"][:2].tolist() == before["auc"].tolist()
    assert tables["detection"]["auc"][2:].tolist() == pytest.approx(
        [np.mean([scored % (7 + r - 3 * version) != 0 for r in (0, 1)]) for version in (0, 1)]
    )
    assert tables["comparisons"].query("observer == 'humans'")[["first", "second"]].values.tolist() == [
        ["stored", "plain"]
    ]
    assert tables["readers"].query("role == 'model'")["auc"].tolist() == pytest.approx(before["auc"].tolist(), abs=0.05)

    np.save("present_stored.npy", images[1] + 1000 + 9 * np.random.default_rng(1).normal(size=images[1].shape))
    assert tabulate(settings)["detection"].query("observer == 'humans'")["images"].tolist() == ["plain"]


def test_a_condition_that_was_read_stays_in_its_study(script):
    def settings(images, lengths):
        design = {"task": "rayleigh", "images": images, "observers": ["cho"], "vary": {"signal_length": lengths}}
        return {"preset": "smoke", "studies": ["look"], "designs": {"look": design}}

    tabulate(settings(["hr", "lr"], [6]))
    read("look", prepare=True, cases=8, practice=0)
    read_all(script, next(Path("readings").iterdir()), "A")
    rows = tabulate(settings(["lr"], [7]))["detection"].query("observer == 'humans'")
    assert rows[["images", "signal_length", "auc"]].to_numpy().tolist() == [["hr", 6, 1], ["lr", 6, 1]]
