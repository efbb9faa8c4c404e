"""The README's example and each guide, followed as they are written."""

import json
import os
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from in_process import compute

from dprime.io.result_tables import read_table
from dprime.paths import PIPELINE


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    yield
    sys.modules.pop("model", None)


def follow(guide):
    """Saves each block that starts with a file's name. Gives the rest of its Python, and its shell commands."""
    program, commands = "", []
    page = PIPELINE / (guide if guide.endswith(".md") else f"docs/guides/{guide}.md")
    for language, text in re.findall(r"```(\w+)\n(.*?)```", page.read_text(), re.DOTALL):
        if named := re.match(r"# (\S+\.\w+)\n", text):
            Path(named[1]).parent.mkdir(exist_ok=True)
            Path(named[1]).write_text(text)
        elif language == "python":
            program += text
        elif language == "sh":
            commands += text.replace("\\\n", "").splitlines()
    return program, commands


def run_python(program):
    names = {}
    exec(program, names)
    return names


def shell(command):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(command, shell=True, env=os.environ | {"PATH": path}, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-2000:]
    return " ".join((done.stdout + done.stderr).split())


def shown_in(page):
    """The first sentence of the output that a page shows."""
    text = re.search(r"```text\n(.*?)```", (PIPELINE / page).read_text(), re.DOTALL)[1]
    return " ".join(text.split()).partition(". ")[0]


def test_the_readme_judges_a_network_in_ten_lines(capsys):
    program, _ = follow("README.md")
    assert len([line for line in program.splitlines() if line]) <= 10
    (row,) = run_python(program)["result"].comparisons
    assert row["verdict"] == "worse" and shown_in("README.md") in " ".join(capsys.readouterr().out.split())


@pytest.mark.slow
def test_my_super_resolution_network():
    output = shell(" && ".join(follow("super-resolution")[1]))
    assert shown_in("docs/guides/super-resolution.md") in output and "images go through your model" in output
    assert "jobs done" in output and not re.search("Select jobs|Finished jobid|Job stats", output)
    assert "Finished jobid" in next(Path(".snakemake/log").iterdir()).read_text()

    # The report is of this run alone.
    page = re.sub('"data:image[^"]*"', "", Path("results/quick/report.html").read_text())
    assert "<h1>Do my_net and Bicubic help detection?</h1>" in page and 'id="figure-mine_signal"' in page
    assert not re.search("srgan|srcnn|resnet|mask.r.?cnn|nowhere|the papers|rayleigh", page, re.IGNORECASE)
    methods = page.partition("Methods, for a write-up")[2].partition("</section>")[0]
    for fact in ("disc of diameter 5", "bilinear", "given grey levels", "dprime 0.", "seed 0", "net.pt", "stopped"):
        assert fact in methods
    assert all(read_table(file.parent, file.stem) for file in Path("results/quick/tables").iterdir())


@pytest.mark.slow
@pytest.mark.parametrize(("guide", "table"), [("ct", "dose"), ("mri", "acceleration")])
def test_my_denoiser_and_my_reconstruction(guide, table):
    program, commands = follow(guide)
    result = run_python(program)["result"]
    assert "mine" in [row["first"] for row in result.comparisons]
    if guide == "ct":  # a median of 25 pixels erases an insert of 16
        assert result.doses[0]["dose_saving_high"] < 0 and "more dose than FBP" in result.answer
    assert commands == ["dprime run"]
    plan = compute(yaml.safe_load(Path("dprime.yaml").read_text()) | {"preset": "smoke"})
    (study,) = plan.studies.values()
    assert "mine" in [row["images"] for row in read_table(plan.folder(study.tables), table)]


def test_my_scans():
    writing, compared, inserted = map(shell, follow("scans")[1])
    assert not writing and "Compared with before, after hurts detection." in compared and Path("region.png").exists()
    assert "Detection was assessed with dprime" in compared and "Gaussian filter" in inserted


@pytest.mark.slow
def test_the_training_loop():
    result = run_python(follow("training-loop")[0])["result"]
    assert [row["first"] for row in result.comparisons] == ["plain", "aware"]
    plain, aware = (row["dprime_change"] for row in result.comparisons)
    assert -0.06 < plain < aware < 0.01


def test_the_notebook_has_the_code_and_the_words_of_its_guide():
    cells = json.loads((PIPELINE / "docs/guides/training-loop.ipynb").read_text())["cells"]
    page = re.sub("```(python)?", "", (PIPELINE / "docs/guides/training-loop.md").read_text())
    assert " ".join("".join(cell["source"]) for cell in cells).split() == page.split(), "run: make reference"
    code = "".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    assert code.replace("\n", "") == follow("training-loop")[0].replace("\n", "")


@pytest.mark.slow
def test_a_reader_study():
    from scripted_reader import Script

    from dprime.humans.study import ReaderStudy

    follow("scans")
    runpy.run_path("images.py")
    start, status, analysis, sizing = follow("reader-study")[1]
    shell(f"{start} --prepare")
    for name, width in (("R1", 0.05), ("R2", 0.1)):
        reader = Script(ReaderStudy(Path("readings/pilot")), name)
        while not reader.state["finished"]:
            (image,) = reader.look()
            middle = slice(int(len(image) * (0.5 - width)), int(len(image) * (0.5 + width)))
            reader.answer(image[middle, middle].mean() > image.mean() + 4)
    assert shell(status).count("finished") >= 2 and "after" in shell(analysis) and "cases" in shell(sizing)


@pytest.mark.slow
@pytest.mark.parametrize("guide", ["papers", "cluster"])
def test_the_long_runs_can_be_planned(guide):
    """tests/test_smoke.py and tests/workflow/test_slurm.py run such commands to their end."""
    for command in follow(guide)[1]:
        if shlex.split(command)[1] == "run":
            assert "tabulate_study" in shell(command.replace("dprime run", "dprime run --dry-run") + " --quiet rules")
        else:
            # After its table, `plan` fails if this machine's disk is too small for the run.
            output = shell(f"{command} || echo It failed.")
            assert re.search(r"total \d+ \d+ [\d.]+ GB Free disk:", output)
            assert ("It failed." in output) == ("Error: This run needs about" in output)
