"""Jobs of made-up steps, which note each call."""

import json
from dataclasses import asdict

import pytest

from dprime.errors import DprimeError
from dprime.io.records import DamagedError
from dprime.workflow import runtime
from dprime.workflow.fingerprint import fingerprint
from dprime.workflow.orders import VARIABLE, Orders
from dprime.workflow.runtime import Job
from dprime.workflow.shown import withdraw


def step(name, *inputs):
    paths = [f"steps/stage/{each}" for each in inputs]
    return {
        "name": name,
        "folder": f"steps/stage/{name}",
        "function": name,
        "modules": [],
        "code": fingerprint([]),
        "settings": {},
        "inputs": {"sources": paths},
        "upstream": paths,
        "same_on_any_cores": False,
        "whole_gpu": False,
    }


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a step, and one that copies its file. Gives the steps that it computed."""

    def run(text="one", *, forced=False, started=0, fails=None, steps=None):
        calls = []

        def function(_, output, sources):
            calls.append(output.name)
            (output / "file").write_text((sources[0] / "file").read_text() if sources else text)
            if output.name == fails:
                raise KeyboardInterrupt

        monkeypatch.setattr(runtime, "resolve_name", lambda _: function)
        monkeypatch.setenv(VARIABLE, json.dumps(asdict(Orders(started))))
        job = Job(tmp_path, forced=forced)
        for each in steps or [step("first"), step("second", "first")]:
            job.finish(each)
        return calls

    return run


def test_a_job_that_fails_keeps_its_finished_steps_and_nothing_of_the_last(run, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        run(fails="second")
    assert sorted(path.name for path in tmp_path.glob("steps/stage/*")) == ["first", "first.json"]
    assert run() == ["second"] and run() == []


def test_a_folder_without_its_seal_is_computed_again_from_nothing(run, tmp_path):
    run()
    (tmp_path / "steps/stage/first.json").write_text('{"format_version": 1, "cont')
    (tmp_path / "steps/stage/first/stray").touch()
    assert run() == ["first"] and not (tmp_path / "steps/stage/first/stray").exists()


def test_what_used_a_step_follows_it_if_it_comes_out_otherwise(run, tmp_path):
    run()
    (tmp_path / "steps/stage/first/file").unlink()
    assert run("two") == ["first", "second"] and (tmp_path / "steps/stage/second/file").read_text() == "two"


def test_forcing_spares_what_an_earlier_attempt_of_the_same_run_finished(run):
    run()
    with pytest.raises(KeyboardInterrupt):
        run(forced=True, started=1, fails="second")
    assert run(forced=True, started=1) == ["second"] and run(forced=True, started=2) == ["first", "second"]


@pytest.mark.parametrize(("options", "stays"), [({}, True), ({"text": "two"}, False)])
def test_checkpoints_stay_only_while_the_inputs_do(run, tmp_path, options, stays):
    with pytest.raises(KeyboardInterrupt):
        run(fails="second")
    (checkpoint := tmp_path / "checkpoints/second/1.pt").touch()
    (tmp_path / "steps/stage/first/file").unlink()
    with pytest.raises(KeyboardInterrupt):
        run(fails="second", **options)
    assert checkpoint.exists() == stays


def test_a_changed_byte_in_an_input_is_an_error(run, tmp_path):
    run(steps=[step("first")])
    (tmp_path / "steps/stage/first/file").write_text("onf")
    with pytest.raises(DamagedError, match="first has a corrupt file"):
        run(steps=[step("second", "first")])


def test_code_that_is_edited_during_a_run_is_not_run_under_the_old_name(run):
    with pytest.raises(DprimeError, match="changed since the run began"):
        run(steps=[step("first") | {"code": "before"}])


def test_a_step_of_a_newer_format_is_refused_and_left_alone(run, tmp_path):
    run()
    (tmp_path / "steps/stage/first.json").write_text('{"format_version": 99}')
    with pytest.raises(DprimeError, match="first has format version 99"):
        run()
    assert (tmp_path / "steps/stage/first/file").exists()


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
