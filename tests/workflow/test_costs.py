import re

import pytest
import typer
from typer.testing import CliRunner

from dprime.cli.plan import clean, plan
from dprime.core.nested import nested
from dprime.errors import DprimeError
from dprime.io.records import write_json
from dprime.workflow import costs
from dprime.workflow.config.load import load_config
from dprime.workflow.kept import seal
from dprime.workflow.plan import Plan
from dprime.workflow.shown import withdraw
from dprime.workflow.steps import Step

SMALL = ("--config", "preset=smoke", "studies=[network_depth]")


@pytest.fixture
def invoke(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def invoke(command, *arguments, **options):
        app = typer.Typer()
        app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(command)
        return CliRunner().invoke(app, arguments, catch_exceptions=False, **options).output

    return invoke


def test_every_step_of_the_papers_has_a_time():
    assert all(costs.seconds(step, gpu=True) > 0 for step in Plan(load_config({"preset": "paper"})).order)


@pytest.mark.parametrize("function", ["elsewhere:unheard_of", "restorers:train_restorer"])
def test_a_step_or_a_component_that_is_not_known_has_no_time_and_takes_little_disk(function):
    step = Step("restorers", function, "own", "own", {"network": {"kind": "own"}}, {}, "")
    assert costs.seconds(step, gpu=False) is None and costs.disk_bytes(step) < 1e6


def test_plan_counts_the_backgrounds_says_what_it_leaves_out_and_writes_nothing(invoke, tmp_path, monkeypatch):
    monkeypatch.delitem(costs.WORK, "restorers:train_restorer")
    output = invoke(plan, *SMALL)
    assert re.search(r"backgrounds +3 +3 +0 +197 MB", output)  # 3 shards of 1,000 images of 128 x 128 floats
    assert "leave out 2 step(s)" in output and not list(tmp_path.iterdir())


def test_plan_refuses_what_cannot_fit(invoke):
    with pytest.raises(DprimeError, match=r"needs about [\d,.]+ TB of disk"):
        invoke(
            plan,
            *SMALL,
            "tasks={rayleigh: {test_images: 100000000}}",
            "jobs={shard_images: 100000000}",
            "background={size: 512}",
        )


def test_an_absurd_number_of_images_is_refused_as_it_is_planned():
    with pytest.raises(DprimeError, match="25,001 shards of backgrounds, and the limit is 2,000"):
        Plan(load_config(nested("tasks.rayleigh.test_images", 10**8)))


def test_clean_lists_and_then_deletes_only_its_own_files_that_nothing_uses(invoke, tmp_path):
    planned = Plan(load_config({"preset": "smoke", "studies": ["network_depth"]}))
    results, job = tmp_path / "results/smoke", next(iter(planned.jobs.values()))
    in_force, old, shown, killed = planned.order[0].name, "old-0123456789", "shown-0123456789", "killed-0123456789"

    def write(*names):
        for path in map(results.joinpath, names):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text("{}")

    def files():
        return {str(path.relative_to(results)) for path in results.rglob("*") if path.is_file()} - {"work/run.lock"}

    for name in (in_force, old, shown):
        write(f"work/steps/scores/{name}/scores.csv", f"logs/scores/{name}.log")
        seal(results / "work/steps/scores" / name)
    withdraw(results / "work/shown/tables/a.json", {"tables/a.csv": "1"}, [old])
    write("tables/a.csv")
    withdraw(results / "work/shown/tables/b.json", {"tables/a.csv": "2"}, [shown])
    write(f"work/steps/scores/{killed}/test/c/0/0/0", f"work/checkpoints/{killed}/1.pt", f"logs/scores/{job.name}.log")
    unused = {name for name in files() if old in name or killed in name or "previous" in name}
    users = ["notes.txt", "backup/scores.csv", f"{old}/mine.csv", f"{old} copy/scores.csv", f"{killed}/mine.npy"]
    write(*(f"work/steps/scores/{name}" for name in users), "logs/scores/mine.log", "work/previous/tables/mine.csv")
    before = files()

    listing = invoke(clean, *SMALL, input="n\n")
    assert f"work/steps/scores/{old}: 2 file(s)" in listing and shown not in listing and files() == before
    invoke(clean, "--yes", *SMALL)
    assert files() == before - unused and len(unused) == 7


def test_clean_keeps_all_the_work_behind_an_older_releases_report(invoke, tmp_path):
    (folder := tmp_path / "results/smoke/work/steps/scores/old-0123456789").mkdir(parents=True)
    seal(folder)
    write_json(tmp_path / "results/smoke/work/shown/tables/a.json", {"files": {"tables/a.csv": "1"}})
    assert "All of it is kept" in invoke(clean, "--yes", *SMALL) and folder.with_suffix(".json").exists()


def test_a_setting_without_its_flag_is_refused(invoke):
    with pytest.raises(DprimeError, match="'preset=gpu' means nothing here"):
        invoke(clean, "--yes", "preset=gpu")
