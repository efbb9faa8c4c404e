"""Settings that a study's inputs decide, for all of its versions alike."""

from dprime.core.nested import leaves, look_up, with_value
from dprime.restorers.user_restorers import ExternalRestorer
from dprime.workflow.config.schema import Config


def background_key(config: Config, task: str) -> str:
    """Where the settings have a task's background."""
    return f"tasks.{task}.background" if getattr(config.tasks[task], "background", None) else "background"


def external_restorers(config: Config, study: str) -> list[str]:
    return [name for name in config.designs[study].images if isinstance(config.restorers.get(name), ExternalRestorer)]


def adjusted(config: Config, study: str) -> Config:
    task = config.designs[study].task
    background = look_up(config, background_key(config, task))
    most = {"validation_images": background.capacity("validation")}  # a user's images give only so many cases
    most["test_images"] = most["fidelity_images"] = background.capacity("test")
    is_external = bool(external_restorers(config, study))
    if not (is_external or most["test_images"]):
        return config
    for key, value in leaves(config.model_dump(exclude={"designs"})):
        name = key.rpartition(".")[2]
        if name == "redraw_noise" and is_external:  # its images cannot be drawn again
            config = with_value(config, key, False)
        elif most.get(name) and ".options." not in key:
            config = with_value(config, key, min(value, most[name]))
    return config
