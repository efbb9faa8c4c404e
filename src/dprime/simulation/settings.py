"""What is simulated."""

from dataclasses import dataclass, replace

from dprime.core.system import System
from dprime.core.task import NoSignal, Task


@dataclass(frozen=True)
class Simulation:
    """It fixes every hr and lr image of a task, on a given kind of device."""

    task: Task
    system: System
    seed: int
    repeat: int = 0  # picks another training set. Validation and test cases are the same for all
    backgrounds_on_cpu: bool = False  # so that every machine draws the same ones

    def for_restorers(self) -> "Simulation":
        """What restorers are trained on, or checked on: itself, unless its background names other objects for that."""
        if (others := self.task.background.for_restorers()) is None:
            return self
        return replace(self, task=Task(others, NoSignal()))

    def describe(self) -> list[str]:
        from importlib.metadata import version

        signal, background = self.task.signal.describe(), self.task.background.describe()
        place = "at an unknown place" if self.task.anywhere else "at a known place"
        return [
            f"The study was run with dprime {version('dprime')}, from seed {self.seed}.",
            f"The signal was {signal}, {place}, in {background}.",
            *self.task.signal.describe_details(),
            *self.task.background.describe_details(),
        ]
