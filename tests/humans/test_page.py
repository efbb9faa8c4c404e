"""The page, in headless Chromium."""

import io

import numpy as np
import pytest
from PIL import Image

from dprime.humans.answers import readers_of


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
    press(page, "j", "Backspace", "f", "j", "1", "4")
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
