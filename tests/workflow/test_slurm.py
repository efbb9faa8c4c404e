import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from dprime.workflow.config.load import load_config
from dprime.workflow.plan import Plan

PROGRAMS = ("slurmctld", "slurmd", "sbatch", "munged", "unshare", "ip")
SITE = """
slurm-no-account: true
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 1
seconds-between-status-checks: 1
set-resources:
  restore_images: {gres: "gpu:fake:1"}
"""
# It has a job of every rule.
SETTINGS = {
    "preset": "smoke",
    "studies": ["small"],
    "designs": {"small": {"task": "rayleigh", "images": ["lr", "srcnn"], "observers": ["cho", "resnet"]}},
    "observers_trained_on": "hr",
    "linear_training": {"images": 500},
    "jobs": {"shard_images": 500, "stored_training_backgrounds": 500},
}


@pytest.fixture
def scratch():
    path = f"{os.environ['PATH']}:/usr/sbin:/sbin"
    if missing := [name for name in PROGRAMS if not shutil.which(name, path=path)]:
        pytest.skip(f"A test Slurm needs slurm-wlm, munge and iproute2. Not found: {', '.join(missing)}")
    with tempfile.TemporaryDirectory() as folder:  # a socket's path must be short
        probe = ["unshare", "--net", "mknod", f"{folder}/probe", "c", "1", "3"]
        if os.getuid() or subprocess.run(probe, capture_output=True).returncode:
            pytest.skip("A test Slurm needs root, with the rights to make a network namespace and devices")
        yield Path(folder)


@pytest.mark.slow
def test_a_study_through_slurm_asks_for_gpus_and_gives_the_local_tables(scratch, install):
    local, cluster = install(), install()
    for each in (local, cluster):
        (each.folder / "dprime.yaml").write_text(json.dumps(SETTINGS))
        # The test's GPUs are stand-ins, on which a job would refuse to go on. Here it goes on, on the CPU.
        runtime = each.site / "dprime/workflow/runtime.py"
        runtime.write_text(runtime.read_text().replace("cause := gpu_problem()", "cause := None"))
    (cluster.folder / "site").mkdir()
    (cluster.folder / "site/config.yaml").write_text(SITE)
    within = ["unshare", "--net", "bash", Path(__file__).with_name("one_node_slurm.sh"), scratch]
    jobs = Plan(load_config(SETTINGS | {"device": "gpu"})).steps.values()
    doomed = next(job.name for job in jobs if job.stage == "restorers")
    profiles = ["--profile", "slurm", "--profile", "site"]
    cluster("run", *profiles, within=within, environment={"DOOMED": doomed})
    local("run", "--config", "device=gpu", environment={"CUDA_VISIBLE_DEVICES": ""})
    assert cluster.tables() == local.tables() and len(local.table("detection")) == 4
    assert len({job.stage for job in jobs}) == 9

    submitted = (scratch / "submitted.log").read_text().splitlines()
    assert len(submitted) == len(jobs) + 1
    for job in jobs:
        options, *retries = (line for line in submitted if job.name in line)
        assert ["-t 8 --mem 2250" in line for line in retries] == [True] * (job.name == doomed)
        is_heavy = job.stage not in ("studies", "figures")
        asked = ["--gres=gpu:fake:1" if job.stage == "restored" else "--gpus=1"] * is_heavy
        assert re.findall(r"--gres=\S+|--gpus=\S+", options) == asked and is_heavy == ("-t 5 --mem 1500" in options)
        log = (cluster.folder / f"results/smoke/logs/{job.stage}/{job.name}.log").read_text()
        assert bool(re.search("^GPU [01]$", log, re.MULTILINE)) == is_heavy
