"""Settings that a study's inputs decide, for all of its versions alike."""

from dprime.core.nested import leaves, look_up, with_value
from dprime.restorers.user_restorers import ExternalRestorer
from dprime.workflow.config.schema import Config
from dprime.workflow.config.tasks import SimulatedTask


def background_key(config: Config, task: str) -> str:
    """Where the settings have a task's background."""
    return f"tasks.{task}.background" if getattr(config.tasks[task], "background", None) else "background"


def external_restorers(config: Config, study: str) -> list[str]:
    return [name for name in config.designs[study].images if isinstance(config.restorers.get(name), ExternalRestorer)]


def adjusted(config: Config, study: str) -> Config:
    name = config.designs[study].task
    key, task = background_key(config, name), config.tasks[name]
    assert isinstance(task, SimulatedTask)
    background = look_up(config, key).for_system(task.degradation.kind)
    config = with_value(config, key, background)
    # A user's images give only so many cases.
    most = {f"{split}_images": background.capacity(split) for split in ("validation", "test")}
    is_external = bool(external_restorers(config, study))
    for key, value in leaves(config.model_dump(exclude={"designs"})) if is_external or most["test_images"] else ():
        last = key.rpartition(".")[2]
        if last == "redraw_noise" and is_external:  # its images cannot be drawn again
            config = with_value(config, key, False)
        elif most.get(last) and ".options." not in key:
            with_twins = getattr(task, "twins", False) and not key.startswith("restorers.")
            config = with_value(config, key, min(value, most[last] * (2 if with_twins else 1)))
    task = config.tasks[name]
    assert isinstance(task, SimulatedTask)
    observers = {key: each.on_pixels(task.degradation.pixel_mm) for key, each in config.observers.items()}
    config = with_value(config, "observers", observers)
    if most["test_images"] or task.fidelity_images <= task.test_images:  # any other excess is a mistake
        cases = task.cases(task.test_images)
        config = with_value(config, f"tasks.{name}.fidelity_images", min(task.fidelity_images, cases))
    return config
