import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from dprime.config.load import load_config
from dprime.plan.jobs import Plan

PROGRAMS = ("slurmctld", "slurmd", "sbatch", "munged", "unshare", "ip")
SITE = """
slurm-no-account: true
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 1
seconds-between-status-checks: 1
"""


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
def test_smoke_through_slurm_asks_for_gpus_and_gives_the_local_tables(scratch, install):
    local, cluster = install(), install()
    (cluster.folder / "site").mkdir()
    (cluster.folder / "site/config.yaml").write_text(SITE)
    within = ["unshare", "--net", "bash", Path(__file__).with_name("one_node_slurm.sh"), scratch]
    jobs = Plan(load_config({"preset": "smoke"})).jobs.values()
    doomed = next(job.name for job in jobs if job.stage == "restorers")
    profiles = ["--profile", "slurm", "--profile", "site"]
    cluster("run", *profiles, "--config", "preset=smoke", within=within, environment={"DOOMED": doomed})
    local("run", "--config", "preset=smoke", environment={"CUDA_VISIBLE_DEVICES": ""})
    assert cluster.tables() == local.tables() and len(local.table("detection")) > 24

    submitted = (scratch / "submitted.log").read_text().splitlines()
    assert len(submitted) == len(jobs) + 1
    for job in jobs:
        options, *retries = (line for line in submitted if job.name in line)
        assert ["-t 8 --mem 2250" in line for line in retries] == [True] * (job.name == doomed)
        is_heavy = job.stage not in ("studies", "figures")
        assert ("--gpus=1" in options) == is_heavy == ("-t 5 --mem 1500" in options)
        log = (cluster.folder / f"results/smoke/logs/{job.stage}/{job.name}.log").read_text()
        assert bool(re.search("it was given GPU [01], but torch .* It runs on the CPU", log)) == is_heavy
