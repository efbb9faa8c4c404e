"""What a run tells all its jobs, through the environment, which reaches a cluster's jobs too."""

import json
import os
import time
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field

VARIABLE = "DPRIME_RUN"


@dataclass(frozen=True)
class Orders:
    started: float = 0  # also names the run
    force_all: bool = False
    forced: list[str] = field(default_factory=list)  # rules and files
    on_cluster: bool = False  # where a job has its card to itself

    @classmethod
    def read(cls) -> "Orders":
        return cls(**json.loads(os.environ.get(VARIABLE, "{}")))

    def forces(self, rule: str, output: str) -> bool:
        return self.force_all or rule in self.forced or os.path.relpath(output) in self.forced


def announce(force_all: bool, forced: Iterable[str], *, on_cluster: bool) -> None:
    """Nothing is deleted here: `--forceall` also goes with `--dag` and `--dry-run`."""
    orders = Orders(time.time(), force_all, sorted(map(os.path.relpath, forced)), on_cluster)
    os.environ[VARIABLE] = json.dumps(asdict(orders))
