import os
import socket
import subprocess
import sys
import time

import pytest

from dprime.io.locks import SILENT_SECONDS, locked

HOLDER = """
import sys, pathlib
from dprime.io.locks import locked
with locked(pathlib.Path(sys.argv[1]), print):
    print("held", flush=True)
    input()
"""


def take(path):
    def refuse(holder):
        raise TimeoutError(holder)

    with locked(path, refuse):
        return path.with_suffix(".holder").read_text()


def test_a_lock_names_its_holder_and_ends_when_that_is_killed(tmp_path):
    command = [sys.executable, "-c", HOLDER, tmp_path / "run.lock"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        with pytest.raises(TimeoutError, match=f"process {holder.pid} on"):
            take(tmp_path / "run.lock")
        holder.kill()
    assert take(tmp_path / "run.lock").startswith(f"process {os.getpid()} on")


def test_a_holder_on_another_node_counts_until_it_falls_silent(tmp_path):
    (note := tmp_path / "run.holder").write_text("process 1 on another-node")
    with pytest.raises(TimeoutError, match="on another-node"):
        take(tmp_path / "run.lock")
    os.utime(note, (time.time() - SILENT_SECONDS - 1,) * 2)
    assert "another-node" not in take(tmp_path / "run.lock") and not note.exists()


def test_without_flock_a_lock_still_excludes_and_ends_with_its_holder(tmp_path, without_flock):
    path, note = tmp_path / "run.lock", tmp_path / "run.holder"
    with locked(path, pytest.fail), pytest.raises(TimeoutError, match=f"process {os.getpid()} on"):
        take(path)
    with subprocess.Popen([sys.executable, "-c", ""]) as dead:
        note.write_text(f"process {dead.pid} on {socket.gethostname()}")
    assert take(path).startswith(f"process {os.getpid()} on")
    note.write_text("process 1 on another-node")
    with pytest.raises(TimeoutError, match="on another-node"):
        take(path)
    os.utime(note, (time.time() - SILENT_SECONDS - 1,) * 2)
    assert "another-node" not in take(path)
