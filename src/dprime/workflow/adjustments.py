"""Settings that a study's own inputs decide, for all of its versions alike."""

from typing import Any

from dprime.core.nested import look_up, merged, nested
from dprime.errors import DprimeError
from dprime.io.pool import Pool
from dprime.io.records import Settings


def external_restorers(settings: Settings, study: str) -> list[str]:
    restorers = settings["restorers"]
    return [name for name in settings["designs"][study]["images"] if restorers.get(name, {}).get("kind") == "external"]


def adjusted(settings: Settings, study: str) -> Settings:
    task = f"tasks.{settings['designs'][study]['task']}"
    if look_up(settings, task)["kind"] != "detection":
        return settings
    changes: dict[str, Any] = {}
    networks = [
        f"{group}.{name}.training"
        for group in ("restorers", "observers")
        for name, each in settings[group].items()
        if each.get("training")
    ]
    if external_restorers(settings, study):
        # Its images cannot be drawn again, and the command that exports them must draw what the jobs do.
        changes |= {f"{key}.redraw_noise": False for key in networks if key.startswith("observers.")}
        changes["background.on_cpu"] = True
    if (background := settings["background"])["kind"] == "images":
        validation, test = _capacities(background)
        most = {f"{key}.validation_images": validation for key in (task, "linear_training", *networks)}
        staged = [name for name, each in settings["restorers"].items() if each.get("detection")]
        most |= {f"restorers.{name}.detection.validation_images": validation for name in staged}
        most |= {f"{task}.test_images": test, f"{task}.fidelity_images": test}
        changes |= {key: min(look_up(settings, key), count) for key, count in most.items()}
    return merged(settings, *map(nested, changes, changes.values()))


def _capacities(background: Settings) -> tuple[int, int]:
    pool = Pool.open(background["images"], background["size"], background["images_per_case"])
    if pool.capacity("validation") < 4:
        raise DprimeError(f"{pool.stack.name} gives under 4 validation cases. Add images, or lower 'background.size'.")
    return pool.capacity("validation"), pool.capacity("test")
