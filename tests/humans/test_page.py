"""The page, in headless Chromium."""

import io
import json
import shutil
import signal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from dprime.cli.read import read
from dprime.humans.answers import readers_of
from dprime.humans.study import ReaderStudy


def wait(page, step, trial):
    page.wait_for_selector(f'body[data-step="{step}"][data-trial="{trial}"]')


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


@pytest.mark.parametrize(("scale", "zoom"), [(1, 1), (1.25, 3)])
def test_the_screen_shows_each_pixel_exactly_whatever_its_scaling(make_study, serve, open_page, scale, zoom):
    study = make_study(zoom=zoom)
    page = open_page(serve(study.folder)[1], "R1", scale)
    press(page, "Enter", "Space")
    wait(page, "choice", 0)
    showing = readers_of(study)[0].order[0]
    image = make_study.images.reshape(2, 32, 24, 40)[showing.version, study.cases[showing.cases[0]].number]
    expected = np.kron(image.round(), np.ones((zoom, zoom)))
    screen = np.asarray(Image.open(io.BytesIO(page.screenshot())).convert("RGB"))
    rows, columns = np.nonzero(screen[: len(screen) * 3 // 4, :, 0] != screen[0, 0, 0])
    assert np.array_equal(
        screen[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1], np.dstack([expected] * 3)
    )


def test_double_presses_reloads_and_a_killed_server_lose_and_repeat_nothing(make_study, serve, open_page):
    study = make_study(method="2afc", practice=2)
    server, address = serve(study.folder)
    page = open_page(address, "R1")
    press(page, "Enter", "Enter", "Space", "Space")
    wait(page, "choice", 0)
    press(page, "j", "j", "3", "3")
    wait(page, "feedback", 0)
    press(page, "Enter", "Enter")
    page.wait_for_selector("#pause")
    press(page, "Space")
    wait(page, "choice", 1)
    press(page, "j", "Backspace", "j", "f", "1", "4")
    wait(page, "choice", 2)
    press(page, "j")
    page.reload()
    page.wait_for_selector("#pause")
    press(page, "Space")
    wait(page, "choice", 2)

    server.kill()
    server.wait()
    press(page, "f", "2", "j", "4")
    assert "does not answer" in page.wait_for_selector("#trouble").inner_text()
    assert not page.query_selector("#stage canvas") and len(readers_of(study)[0].answers) == 2
    serve(study.folder, address.strip("/").rpartition(":")[2])
    wait(page, "choice", 3)
    answers = readers_of(study)[0].answers
    assert [(each["choice"], each["confidence"]) for each in answers] == [(1, 3), (0, 1), (0, 2)]
    assert all(each["in_view"] and each["seconds"] >= 0 for each in answers) and not page.is_visible("#trouble")


KEYS = {"continue": "Enter", "accept": "y", "start": "Space", "next": "Enter", "yes": "y", "no": "n", "left": "f"}
KEYS |= {"right": "j", "pause": "p", "instructions": "i", "sign-out": "o"}
DEVICES = {
    "mouse": {"viewport": {"width": 600, "height": 400}},
    "touch": {"viewport": {"width": 768, "height": 1024}, "has_touch": True, "is_mobile": True},
    "keys": {"viewport": {"width": 1280, "height": 800}},
}


class Hands:
    """A reader who has only a mouse, only a finger, or only keys."""

    def __init__(self, page, means):
        self.page, self.means = page, means

    def do(self, action):
        box = self.page.wait_for_selector(f"[name={action}]:enabled").bounding_box()
        width, height = self.page.viewport_size.values()
        assert box["x"] >= 0 and box["x"] + box["width"] <= width and box["y"] + box["height"] <= height
        if self.means == "keys":
            self.page.keyboard.press(KEYS.get(action, action[-1]))
        else:
            self.point(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)

    def point(self, x, y):
        (self.page.touchscreen.tap if self.means == "touch" else self.page.mouse.click)(x, y)

    def mark(self, side, row, column):
        """Wrongly at first. The images are of 24 x 40 pixels, at zoom 4."""
        box = self.page.query_selector_all("#stage canvas")[side].bounding_box()
        if self.means == "keys":
            press(self.page, "ArrowUp", "ArrowUp", "ArrowLeft", "ArrowLeft")  # the centre, and then to row 4, column 4
            press(self.page, *["Shift+ArrowDown"] * (row - 4), *["Shift+ArrowRight"] * (column - 4))
        else:
            self.point(box["x"] + 150, box["y"] + 90)
            self.point(box["x"] + 4 * column + 2, box["y"] + 4 * row + 2)


def as_search(study):
    (file := study.folder / "record.json").write_text(json.dumps(json.loads(file.read_text()) | {"localise": True}))
    return ReaderStudy(study.folder)


@pytest.mark.parametrize(("means", "method"), [("mouse", "yes-no"), ("touch", "2afc"), ("keys", "yes-no")])
def test_a_whole_search_study_by_one_means_exports_what_was_given(make_study, serve, open_page, means, method):
    study, forced = as_search(make_study(method=method, cases=8 if method == "2afc" else 4, zoom=4)), method == "2afc"
    hands = Hands(page := open_page(serve(study.folder)[1], **DEVICES[means]), means)
    if means == "keys":
        page.focus("[name=reader]")
        page.keyboard.type("R1")
    else:
        getattr(page.get_by_text("R1 (new)"), "tap" if means == "touch" else "click")()
    for action in ("continue", "accept", "continue"):
        hands.do(action)
    given, practice, names = [], len(study.record["practice"]), ("left", "right") if forced else ("no", "yes")
    for trial in range(practice + 8):
        if trial in (0, practice, practice + 4):
            hands.do("start")
        wait(page, "choice", trial)
        choice, confidence, place = trial % 3 > 0, 1 + trial % 4, [None, None]
        hands.do(names[not choice])
        hands.do(names[choice])
        if forced or choice:
            hands.mark(choice * forced, *(place := [5 + trial % 2, 4 + trial % 3]))
        if trial == practice + 1:
            for action in ("pause", "instructions", "continue", "start"):
                hands.do(action)
        hands.do(f"rate-{confidence}")
        if trial < practice:
            hands.do("next")
        else:
            given.append([choice, confidence, *place])
    page.wait_for_selector("#finished")
    assert page.inner_text("#who") == "Reader R1"

    read("squares", export=Path("answers.csv"))
    rows, order = pd.read_csv("answers.csv"), readers_of(study)[0].order[practice:]
    is_yes = [
        study.cases[each.cases[choice]].label if forced else choice
        for each, (choice, *_) in zip(order, given, strict=True)
    ]
    assert rows["rating"].tolist() == [each[1] * (1 if yes else -1) for each, yes in zip(given, is_yes, strict=True)]
    np.testing.assert_array_equal(rows[["y", "x"]], np.array([each[2:] for each in given], float))
    assert rows["in_view"].all() and set(rows["reader_status"]) == {"finished"}


def test_swipes_and_right_clicks_mark_nothing_and_a_pause_is_not_timed(make_study, serve, open_page):
    study = as_search(make_study(practice=0, zoom=30))
    page = open_page(serve(study.folder)[1], "R1", viewport={"width": 800, "height": 600}, has_touch=True)
    press(page, "Enter", "Space")
    wait(page, "choice", 0)
    press(page, "p")
    assert not page.is_visible("#stage canvas")
    page.wait_for_timeout(1500)
    press(page, "Space")
    wait(page, "choice", 0)
    paused_until = page.evaluate("performance.now()")
    press(page, "y")
    wait(page, "click", 0)
    looked = (page.evaluate("performance.now()") - paused_until) / 1000
    touch = page.context.new_cdp_session(page)
    for kind, y in (("touchStart", 300), ("touchMove", 250), ("touchMove", 150), ("touchEnd", None)):
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": 200, "y": y}] if y else []})
    page.mouse.click(200, 200, button="right")
    assert page.get_attribute("body", "data-step") == "click"
    page.set_viewport_size({"width": 1300, "height": 900})  # where it fits, but too late for the choice
    press(page, "ArrowUp", "1")
    wait(page, "choice", 1)
    (answer,) = readers_of(study)[0].answers
    assert (answer["click"], answer["in_view"]) == ([12, 20], False) and answer["seconds"] < looked + 1.4


def test_a_stale_tab_a_taken_code_and_a_hanging_server_are_each_told(make_study, serve, open_page):
    server, address = serve((study := make_study(practice=0)).folder)
    first, second = (open_page(address, code) for code in ("R3", "r 3"))
    for page in (first, second):
        press(page, "Enter", "Space")
        wait(page, "choice", 0)
    press(first, "y", "4")
    wait(first, "choice", 1)
    press(second, "n", "1")
    assert "was not saved" in second.wait_for_selector("#notice").inner_text()
    assert [(each.name, [answer["choice"] for answer in each.answers]) for each in readers_of(study)] == [("R3", [1])]
    press(second, "o")
    second.wait_for_selector("#sign-in")

    server.send_signal(signal.SIGSTOP)
    press(first, "n", "2")
    assert "does not answer yet" in first.wait_for_selector("#trouble").inner_text()
    server.send_signal(signal.SIGCONT)
    wait(first, "choice", 2)
    assert len(readers_of(study)[0].answers) == 2 and not first.is_visible("#trouble")


def test_a_study_that_format_1_froze_goes_on_where_it_stopped(tmp_path, serve, open_page):
    folder = Path(shutil.copytree(Path(__file__).parents[1] / "data/format_1/reading", tmp_path / "reading"))
    *kept, _ = (file := folder / "answers/001.jsonl").read_text().splitlines(keepends=True)
    file.write_text("".join(kept))
    (reader,) = readers_of(study := ReaderStudy(folder))
    page = open_page(address := serve(folder)[1], reader.name)
    press(page, "Enter", "Space")
    wait(page, "choice", len(reader.answers))
    press(page, "n", "3")
    page.wait_for_selector("#finished")
    assert readers_of(study)[0].finished and file.read_text().startswith("".join(kept))

    page = open_page(address)
    page.fill("[name=reader]", reader.name)
    press(page, "Enter")
    assert "has finished" in page.wait_for_selector("#confirm").inner_text() and not page.query_selector(
        "[name=accept]"
    )
