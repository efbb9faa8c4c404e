import re

import pytest
import typer
from typer.testing import CliRunner

from dprime.cli.plan import clean, plan
from dprime.core.nested import nested
from dprime.errors import DprimeError
from dprime.io.manifest import write_manifest
from dprime.io.records import write_json
from dprime.workflow.config.load import load_config
from dprime.workflow.plan import Plan
from dprime.workflow.shown import withdraw

SMALL = ("--config", "preset=smoke", "studies=[network_depth]")


@pytest.fixture
def invoke(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def invoke(command, *arguments, **options):
        app = typer.Typer()
        app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(command)
        return CliRunner().invoke(app, arguments, catch_exceptions=False, **options).output

    return invoke


def test_plan_counts_the_backgrounds_and_writes_nothing(invoke, tmp_path):
    output = invoke(plan, *SMALL)
    assert re.search(r"backgrounds +3 +0 +197 MB", output)  # 3 shards of 1,000 images of 128 x 128 floats
    assert not list(tmp_path.iterdir())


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
    with pytest.raises(DprimeError, match="18,183 shards of backgrounds, and the limit is 2,000"):
        Plan(load_config(nested("tasks.rayleigh.test_images", 10**8)))


def test_clean_lists_and_then_deletes_only_its_own_files_that_nothing_uses(invoke, tmp_path):
    planned = Plan(load_config({"preset": "smoke", "studies": ["network_depth"]}))
    results = tmp_path / "results/smoke"
    in_force, old, shown, killed = planned.names()[0], "old-0123456789", "shown-0123456789", "killed-0123456789"

    def write(*names):
        for path in map(results.joinpath, names):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text("{}")

    def files():
        return {str(path.relative_to(results)) for path in results.rglob("*") if path.is_file()} - {"work/run.lock"}

    for name in (in_force, old, shown):
        write(f"work/scores/{name}/scores.csv", f"logs/scores/{name}.log")
        write_manifest(results / "work/scores" / name, seconds=0, peak_mb=0, hardware="")
    withdraw(results / "work/shown/tables/a.json", {"tables/a.csv": "1"}, [old])
    write("tables/a.csv")
    withdraw(results / "work/shown/tables/b.json", {"tables/a.csv": "2"}, [shown])
    write(f"work/scores/{killed}.draft/test/c/0/0/0", f"work/checkpoints/{killed}/1.pt")
    unused = {name for name in files() if old in name or killed in name or "previous" in name}
    users = ["notes.txt", "backup/scores.csv", f"{old}/mine.csv", f"{old} copy/scores.csv", f"{killed}.draft/mine.npy"]
    write(*(f"work/scores/{name}" for name in users), "logs/scores/mine.log", "work/previous/tables/mine.csv")
    before = files()

    listing = invoke(clean, *SMALL, input="n\n")
    assert f"work/scores/{old}: 2 file(s)" in listing and shown not in listing and files() == before
    invoke(clean, "--yes", *SMALL)
    assert files() == before - unused and len(unused) == 7


def test_clean_keeps_all_the_work_behind_an_older_releases_report(invoke, tmp_path):
    write_json(file := tmp_path / "results/smoke/work/scores/old-0123456789/zarr.json", {})
    write_json(tmp_path / "results/smoke/work/shown/tables/a.json", {"files": {"tables/a.csv": "1"}})
    assert "All of it is kept" in invoke(clean, "--yes", *SMALL) and file.exists()


def test_the_work_of_the_first_release_is_named_and_never_deleted(invoke, tmp_path):
    write_json(file := tmp_path / "results/smoke/work/steps/measured/old-0123456789/zarr.json", {})
    for output in (invoke(plan, *SMALL), invoke(clean, "--yes", *SMALL)):
        assert "work/steps holds the work of an earlier version" in output
    assert file.exists()


def test_a_setting_without_its_flag_is_refused(invoke):
    with pytest.raises(DprimeError, match="'preset=gpu' means nothing here"):
        invoke(clean, "--yes", "preset=gpu")
