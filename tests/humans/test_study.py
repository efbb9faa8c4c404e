import json
import math
import os
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from dprime.cli.mrmc import mrmc
from dprime.cli.read import read
from dprime.errors import DprimeError
from dprime.humans.analysis import analysis
from dprime.humans.answers import readers_of
from dprime.humans.grey import as_png, looks_the_same
from dprime.humans.marks import marked, rated
from dprime.humans.order import paired, reading_order
from dprime.humans.server import create_app
from dprime.humans.study import Case, ReaderStudy
from dprime.io.ratings import read_ratings
from dprime.io.result_tables import read_table, write_table
from dprime.report.page import templates
from dprime.report.tables.human_rows import readers
from dprime.report.tables.readings import Panel


def holds_square(image):
    return image[10:14, 18:22].mean() > 120


def test_each_session_has_every_case_once_and_readers_share_the_versions_out(make_study):
    study = make_study(cases=24)
    orders = [reading_order(study, reader) for reader in range(2)]
    assert orders[0] == reading_order(study, 0) and [s.cases for s in orders[0]] != [s.cases for s in orders[1]]
    everything = Counter((version, trial[0]) for version in (0, 1) for trial in study.trials)
    for order in orders:
        assert [each.session for each in order] == [0] * 2 + [1] * 24 + [2] * 24
        assert Counter((each.version, each.cases[0]) for each in order[2:]) == everything
        assert not {each.cases[0] for each in order[:2]} & {each.cases[0] for each in order[2:]}
        for session in (order[2:26], order[26:]):
            assert len({each.cases[0] for each in session}) == 24
            assert {*Counter((each.version, study.cases[each.cases[0]].label) for each in session).values()} == {6}
    assert Counter((each.version, each.cases[0]) for order in orders for each in order[2:26]) == everything


@pytest.mark.parametrize("method", ["yes-no", "2afc"])
def test_a_trials_place_tells_neither_truth_nor_version(make_study, method):
    study = make_study(method=method)
    orders = [[each for each in reading_order(study, reader) if each.session] for reader in range(400)]
    for tell in (lambda each: each.version, lambda each: study.cases[each.cases[0]].label):
        values = np.array([[tell(each) for each in order] for order in orders])
        assert abs(values.mean(0) - 0.5).max() < 0.1 and (values.mean(1) == 0.5).all()  # 4 SDs


@pytest.mark.parametrize("seed", range(20))
def test_a_pair_is_of_two_groups_and_no_group_is_in_two_clusters(seed):
    random = np.random.default_rng(seed)
    pairs = paired([Case("test", n, n % 2, int(random.integers(4 + 10 * seed))) for n in range(60)])
    assert len(pairs) >= 15 and len({case for *cases, _ in pairs for case in cases}) == 2 * len(pairs)
    assert all(
        (absent.label, present.label) == (0, 1) and absent.group != present.group for absent, present, _ in pairs
    )
    owners = {(case.group, cluster) for *cases, cluster in pairs for case in cases}
    assert len(owners) == len(dict(owners))


def test_one_window_serves_every_version(make_study, script):
    study = make_study(window=None)
    low, high = study.record["window"]
    reader, greys = script(study), (make_study.images.reshape(2, 32, 24, 40) - low) / (high - low) * 255
    for showing in readers_of(study)[0].order:
        expected = greys[showing.version, study.cases[showing.cases[0]].number].clip(0, 255)
        assert abs(reader.look()[0] - expected).max() < 0.501
        reader.answer()


def test_scored_trials_differ_in_nothing_but_their_pixels_and_their_number(make_study, script):
    reader = script(make_study())
    for _ in range(2):
        truth = holds_square(reader.look()[0])
        assert reader.answer(1).json["feedback"]["correct"] == truth
    images, states = set(), set()
    while not reader.state["finished"]:
        image = reader.get()
        images.add((len(image.data), str(image.headers)))
        assert reader.get(trial=reader.state["trial"] + 2).status_code == 409
        states |= {*reader.answer().json}
    assert len(images) == 1 and states == {"reader", "finished", "trial", "session", "done"}
    about = reader.client.get("/study").text
    assert not any(word in about for word in ("sharp", "smooth", "seed", "label", "squares"))
    assert reader.client.get("/static/../record.json").status_code == 404


def test_an_answer_is_on_disk_before_the_reply_and_is_never_taken_twice(make_study, script, monkeypatch):
    study, synced = make_study(), []
    reader, path = script(study), study.folder / "answers/001.jsonl"
    monkeypatch.setattr(os, "fsync", lambda descriptor: synced.append(path.read_text()))
    reader.answer(1)
    assert json.loads(synced[0].splitlines()[-1])["choice"] == 1
    assert (
        "notice" not in reader.answer(1, trial=0).json and "was not saved" in reader.answer(0, trial=0).json["notice"]
    )
    assert reader.state["trial"] == 1 and reader.answer(0, trial=2).status_code == 409
    assert [each["choice"] for each in readers_of(study)[0].answers] == [1]
    assert readers_of(study)[0].sittings[0]["pixels_per_degree"] == pytest.approx(600 * math.radians(1) / 2, rel=1e-3)


def test_a_crash_at_any_byte_loses_only_the_answer_that_was_not_confirmed(make_study, script):
    study = make_study()
    reader, path = script(study), study.folder / "answers/001.jsonl"
    reader.answer(1)
    before = path.read_bytes()
    reader.answer(1)
    after = path.read_bytes()
    for cut in [*range(len(before), len(after), 40), len(after) - 1]:
        path.write_bytes(after[:cut])
        again = script(study, "r1")
        assert again.state["trial"] == 1 and again.answer(0).status_code == 200
        assert [each["choice"] for each in readers_of(study)[0].answers] == [1, 0]


def test_a_failed_write_is_not_confirmed_and_can_be_sent_again(make_study, script, monkeypatch):
    def full(descriptor):
        raise OSError("No space left on device")

    reader = script(study := make_study())
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        assert reader.answer(1).status_code == 503
    assert reader.answer(1).json["trial"] == len(readers_of(study)[0].answers) == 1


def test_other_pages_and_bad_answers_are_refused(make_study, script):
    study = make_study()
    reader = script(study)
    for origin in ("http://example.org", "http://localhost:9", "null", None):
        assert reader.answer(origin=origin).status_code == 403
    assert reader.client.get("/study", headers={"Host": "example.org"}).status_code == 400
    form = reader.client.post("/answer", data=json.dumps(reader.who), headers={"Origin": "http://localhost"})
    assert form.status_code == 415 and "frame-ancestors 'none'" in form.headers["Content-Security-Policy"]
    assert reader.answer(study="another").status_code == 409
    for bad in ({"choice": 2}, {"confidence": 5}, {"click": [1, 1]}, {"seconds": -1}):
        assert reader.answer(**bad).status_code == 400
    for name in ("../x", "=1+1", "", "a" * 41):
        assert "reader's code" in script(study, name).state["error"]
    assert [(each.name, each.answers) for each in readers_of(study)] == [("R1", [])]


def test_answers_are_tied_to_the_images_shown(make_study, script):
    study, other = make_study(), make_study("other", seed=1)
    reader = script(study)
    reader.answer()
    showing = readers_of(study)[0].order[1]
    (study.folder / f"images/{showing.version}-{showing.cases[0]}.png").write_bytes(as_png(np.zeros((24, 40), "u1")))
    assert reader.get().status_code == 503 and ".png" not in reader.get().text
    (study.folder / "answers").rename(other.folder / "answers")
    with pytest.raises(DprimeError, match="answers other images"):
        create_app(other)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda lines: [*lines[:2], "{\n", *lines[3:]], "line 3 is damaged"),
        (lambda lines: [*lines, lines[-1]], "line 5 is damaged or out of turn"),
        (lambda lines: [lines[0].replace('"format_version": 1', '"format_version": 99')], "Upgrade dprime"),
    ],
)
def test_a_damaged_file_of_answers_is_named_and_left_alone(make_study, script, change, message):
    reader = script(study := make_study())
    reader.answer(), reader.answer()
    path = study.folder / "answers/001.jsonl"
    path.write_text(damaged := "".join(change(path.read_text().splitlines(keepends=True))))
    with pytest.raises(DprimeError, match=message):
        create_app(study)
    assert path.read_text() == damaged


def test_only_rounding_counts_as_the_same_image():
    greys = np.random.default_rng(0).integers(1, 250, (40, 40), np.uint8)
    one_pixel = (np.arange(1600).reshape(40, 40) == 7).astype(np.uint8)
    assert looks_the_same(as_png(greys), greys + one_pixel)
    assert not any(looks_the_same(as_png(greys), other) for other in (greys + 2 * one_pixel, greys + 1, greys[1:]))


def test_the_export_and_the_folder_give_the_aucs_that_the_script_earned(make_study, script):
    """Each reader sees every square in `sharp`, and in `smooth` rates at random."""
    study, seen = make_study(cases=20), {}
    app = create_app(study)
    for name in ("A", "B"):
        reader, random = script(study, name, app), np.random.default_rng(ord(name))
        while not reader.state["finished"]:
            (image,), rating = reader.look(), random.choice([-4, -3, -2, -1, 1, 2, 3, 4])
            rating = rating if image[0, 0] else abs(rating) * (1 if holds_square(image) else -1)
            if reader.state["session"]:
                seen.setdefault((image[0, 0], name, image[0, 1] >= 16), []).append(rating)
            reader.answer(rating > 0, confidence=int(abs(rating)))
    earned = [
        [(1 + np.sign(np.subtract.outer(seen[version, name, 1], seen[version, name, 0])).mean()) / 2 for name in "AB"]
        for version in (0, 1)
    ]
    read("readings/squares", export=Path("answers.csv"))
    exported, direct = read_ratings(Path("answers.csv")), rated(study.folder)
    assert direct.aucs.value == pytest.approx(np.array(earned)) and earned[0] == [1, 1]
    assert analysis(exported, None)["p"] == pytest.approx(analysis(direct, None)["p"])
    assert (pd.read_csv("answers.csv")["seconds"] == 1.5).all()
    with pytest.raises(DprimeError, match="exists already"):
        read("readings/squares", export=Path("answers.csv"))
    script(study, "C", app)
    assert "'C' has not finished" in rated(study.folder).notes[0]


def test_forced_choice_is_scored_by_the_side_that_holds_the_signal(make_study, script):
    reader = script(study := make_study(method="2afc", cases=16))
    with pytest.raises(DprimeError, match="No reader has finished"):
        rated(study.folder)
    while not reader.state["finished"]:
        left, right = reader.look()
        assert left[0, 0] == right[0, 0] and holds_square(left) != holds_square(right)
        reader.answer(0 if left[0, 0] else holds_square(right))  # always left in `smooth`
    assert rated(study.folder).aucs.value.tolist() == [[1], [0.5]]


@pytest.mark.parametrize(
    ("design", "message"),
    [
        ({"cases": 100}, "only 28 can be had"),
        ({"cases": 7}, "must be even"),
        ({"window": (3, 1)}, "then a higher one"),
        ({"images": ["one"]}, "Each version needs"),
        ({"name": "../up"}, "cannot name a reader study"),
    ],
)
def test_a_bad_design_is_refused_and_leaves_nothing(make_study, design, message):
    with pytest.raises(DprimeError, match=message):
        make_study(**design)
    assert not list(Path().glob("readings/*"))


def test_a_code_is_new_under_way_or_finished_and_a_lookalike_enrols_nobody(make_study, script):
    reader = script(study := make_study(), "R3")

    def about(code):
        found = reader.post("/code", reader=code).json
        return found["code"], found["status"]

    assert [about(code) for code in ("R 3", "r-03", "R30")] == [("R3", "under way")] * 2 + [("R30", "new")]
    assert "too like R3" in script(study, "R 3").state["error"] and len(readers_of(study)) == 1
    while not reader.state["finished"]:
        reader.answer()
    assert about("r3") == ("R3", "finished")
    assert (
        "millimetres" in reader.sit(ruler_mm=10.5).json["error"]
        and "centimetres" in reader.sit(distance_cm=600).json["error"]
    )


@pytest.mark.parametrize("method", ["yes-no", "2afc"])
def test_the_export_gives_the_folders_results_with_readers_unfinished_or_set_aside(make_study, script, method, capsys):
    app = create_app(study := make_study(method=method, cases=20))
    for name, trials in (("A", 99), ("B", 99), ("C", 99), ("D", 9)):
        reader, random = script(study, name, app), np.random.default_rng(ord(name))
        while not reader.state["finished"] and reader.state["trial"] < trials:
            reader.answer(random.integers(2), confidence=int(random.integers(1, 5)))
    answers = {path: path.read_bytes() for path in study.folder.glob("answers/*")}
    read("squares", set_aside=["b"], reason="asleep", status=True, export=Path("answers.csv"))
    printed = capsys.readouterr().out
    assert "set aside (asleep)" in printed and "D: 9 of" in printed and "2 readers" in printed

    results = []
    for source in ("squares", "answers.csv"):
        mrmc(Path(source), as_json=True)
        results.append(json.loads(capsys.readouterr().out))
    for found in zip(*([each, *each["measures"].values()] for each in results), strict=True):
        folder, export = (
            {row["name"]: row["readers"] | {"": row["standard_error"]} for row in each["treatments"]} for each in found
        )
        assert all(
            export[name] == pytest.approx(values) and [*values] == ["A", "C", ""] for name, values in folder.items()
        )
    assert len(results[0]["measures"]) == (0 if method == "2afc" else 2)
    read("squares", reinstate=["B"])
    assert rated(study.folder).readers == ["A", "B", "C"]
    assert answers == {path: path.read_bytes() for path in study.folder.glob("answers/*")}


def test_a_frozen_study_is_never_changed(make_study):
    identity = make_study().identity
    assert make_study().identity == identity
    np.save("11.npy", np.load("11.npy") + 3)
    with pytest.raises(DprimeError, match="made from other images"):
        make_study()
    with pytest.raises(DprimeError, match="another --cases"):
        read("readings/squares", cases=12, prepare=True)
    with pytest.raises(DprimeError, match="--images does not apply"):
        read("readings/squares", images=["sharp"], prepare=True)
    read("readings/squares", cases=8, zoom=8, prepare=True)
    assert ReaderStudy(Path("readings/squares")).identity == identity


def test_a_study_has_one_server_and_it_listens_on_loopback_alone(make_study, serve):
    import psutil

    process, address = serve(make_study().folder)
    assert {each.laddr.ip for each in psutil.Process(process.pid).net_connections()} == {"127.0.0.1"}
    with pytest.raises(DprimeError, match="is serving"):
        read("readings/squares", port=0)
    with pytest.raises(DprimeError, match="Give another --port"):
        read(str(make_study("other").folder), port=int(address.strip("/").rpartition(":")[2]))


@pytest.mark.parametrize("is_read", [True, False])
def test_the_report_takes_forced_choice_alone_and_answers_that_are_left_out(make_study, script, is_read):
    reader = script(study := make_study(method="2afc"), "O'Neil")
    while not reader.state["finished"]:
        reader.answer(holds_square(reader.look()[1]))
    (done,) = readers_of(study)
    done.sittings[0]["display"] = "a <b> screen"
    panel = Panel(study, "humans_2afc", 0, "sharp", {}, 0.05, [done], marked(study, done)[:is_read])
    write_table(Path("readers.csv"), ({"study": "s"} | row for row in readers([panel])))
    tables = templates(Path()).get_template("readers.html").module.reader_tables
    page = tables({"name": "s", "variables": []}, {"readers": read_table(".", "readers")})
    assert ("a &lt;b&gt; screen" in page, "are left out" in page) == (is_read, not is_read)


def test_the_answers_that_format_1_wrote_are_still_read():
    """Its scripted reader saw every square in `sharp`, and said no to all of `smooth`."""
    assert rated(Path(__file__).parents[1] / "data/format_1/reading").aucs.value.tolist() == [[1], [0.5]]
