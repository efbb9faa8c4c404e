import re

import pytest
import typer
from typer.testing import CliRunner

from dprime.commands.plan import clean, plan
from dprime.config.load import load_config
from dprime.config.nested import nested
from dprime.errors import DprimeError
from dprime.plan import costs
from dprime.plan.jobs import Plan
from dprime.plan.steps import Step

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


def test_clean_asks_and_then_deletes_only_what_is_not_in_force(invoke, tmp_path):
    planned = Plan(load_config({"preset": "smoke", "studies": ["network_depth"]}))
    folder, job = planned.folder(planned.order[0]), next(iter(planned.jobs.values()))
    used = [f"{folder}/zarr.json", f"{folder}.json", planned.receipt(job), "results/quick/work/steps/scores/old-1/a"]
    used += [f"results/smoke/{name}" for name in (f"logs/backgrounds/{job.name}.log", "figures/a.png", "mine/a")]
    unused = ["work/steps/scores/old-1/a", "work/steps/scores/old-1.json", "logs/scores/old-1.log"]
    for path in map(tmp_path.joinpath, [*used, *(f"results/smoke/{name}" for name in unused)]):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()

    def files():
        return {str(path.relative_to(tmp_path)) for path in tmp_path.rglob("*") if path.is_file()} - {
            "results/smoke/work/run.lock"
        }

    assert "1 computed step" in invoke(clean, *SMALL, input="n\n") and len(files()) == len(used) + len(unused)
    invoke(clean, "--yes", *SMALL)
    assert files() == set(used)


def test_a_setting_without_its_flag_is_refused(invoke):
    with pytest.raises(DprimeError, match="'preset=gpu' means nothing here"):
        invoke(clean, "--yes", "preset=gpu")
