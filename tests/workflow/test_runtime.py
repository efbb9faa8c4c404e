"""Jobs of made-up steps, which note each call."""

import shutil
from dataclasses import replace

import pytest

from dprime.errors import DprimeError
from dprime.io.records import DamagedError
from dprime.workflow import runtime
from dprime.workflow.fingerprint import fingerprint
from dprime.workflow.runtime import Job
from dprime.workflow.shown import withdraw


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a step, and one that copies its file. Gives the steps that it computed."""

    def job(name):
        return Job(name, name, {}, f"{tmp_path}/scores/{name}", [], fingerprint([]), 0, False, False, 1)

    def run(text="one", *, fails=None, **changes):
        calls = []

        def function(output, sources=()):
            calls.append(output.stem)
            (output / "file").write_text((sources[0] / "file").read_text() if sources else text)
            if output.stem == fails:
                raise KeyboardInterrupt

        monkeypatch.setattr(runtime, "resolve_name", lambda _: function)
        for name, sources in {"first": [], "second": [tmp_path / "scores/first"]}.items():
            runtime.compute(replace(job(name), **changes), {"sources": sources})
        return calls

    return run


def test_a_job_that_fails_leaves_nothing_of_its_step(run, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        run(fails="second")
    assert [path.name for path in tmp_path.glob("scores/*")] == ["first"]
    assert run() == ["second"] and run() == []


def test_nothing_of_a_killed_jobs_draft_gets_into_the_step(run, tmp_path):
    (tmp_path / "scores/first.draft").mkdir(parents=True)
    (tmp_path / "scores/first.draft/stray").touch()
    run()
    assert {path.name for path in tmp_path.glob("scores/first*/*")} == {"file", "manifest.json"}


@pytest.mark.parametrize(("text", "stays"), [("one", True), ("two", False)])
def test_checkpoints_stay_only_while_the_inputs_do(run, tmp_path, text, stays):
    with pytest.raises(KeyboardInterrupt):
        run(fails="second")
    (checkpoint := tmp_path / "checkpoints/second/1.pt").touch()
    shutil.rmtree(tmp_path / "scores/first")
    with pytest.raises(KeyboardInterrupt):
        run(text, fails="second")
    assert checkpoint.exists() == stays


@pytest.mark.parametrize(
    ("file", "text", "error", "message"),
    [
        ("file", "onf", DamagedError, "first has a corrupt file"),
        ("file", None, DamagedError, "first lacks its file"),
        ("manifest.json", '{"format_version": 1, "fil', DamagedError, "first has no whole manifest"),
        ("manifest.json", '{"format_version": 99}', DprimeError, "first has format version 99"),
    ],
)
def test_a_damaged_or_newer_input_is_an_error(run, tmp_path, file, text, error, message):
    with pytest.raises(KeyboardInterrupt):
        run(fails="second")
    (path := tmp_path / "scores/first" / file).unlink()
    if text:
        path.write_text(text)
    with pytest.raises(error, match=message):
        run()


def test_code_that_is_edited_during_a_run_is_not_run_under_the_old_name(run):
    with pytest.raises(DprimeError, match="changed since the run began"):
        run(code="before")


def test_only_our_outdated_files_are_withdrawn_and_none_is_deleted(tmp_path):
    (tmp_path / "figures").mkdir()
    listed = {"figures/same.png": "1", "figures/changed.png": "2", "figures/dropped.png": "3"}
    withdraw(tmp_path / "work/shown/figures/a.json", listed, [])
    for name in [*listed, "figures/mine.png", "report.html"]:
        (tmp_path / name).touch()
    withdraw(tmp_path / "work/shown/figures/b.json", {"figures/same.png": "1", "figures/changed.png": "4"}, [])
    assert {path.name for path in tmp_path.glob("figures/*")} == {"same.png", "mine.png"}
    assert {path.stem for path in tmp_path.glob("work/previous/**/*.*")} == {
        "changed",
        "dropped",
        "report",
        "withdrawn",
    }
    assert [path.name for path in tmp_path.glob("work/shown/figures/*")] == ["b.json"]
