"""What each `kind` in the settings stands for. A new component is a module, its settings and a line here."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any

KINDS = {
    "clustered_lumpy": "dprime.phantoms.lumpy:ClusteredLumpy",
    "rayleigh": "dprime.phantoms.rayleigh:RayleighSignal",
    "calcifications": "dprime.phantoms.calcifications:CalcificationSignal",
    "srcnn": "dprime.restorers.srcnn:SRCNN",
    "srgan": "dprime.restorers.srgan:SRGAN",
    "hotelling": "dprime.observers.hotelling:Hotelling",
    "regularised_hotelling": "dprime.observers.hotelling:RegularisedHotelling",
    "gabor_cho": "dprime.observers.gabor:GaborCHO",
    "resnet": "dprime.observers.resnet:ResNetObserver",
}


def build(settings: Mapping[str, Any], **more: Any) -> Any:
    """The component that `settings` describe. How it is trained is not its own concern."""
    options = {key: value for key, value in settings.items() if key not in ("kind", "training")}
    return resolve_name(KINDS[settings["kind"]])(**options | more)
