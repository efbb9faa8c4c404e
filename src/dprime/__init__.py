"""Does a restoration network help or hurt a detection task? Each stage, for use from Python."""

from importlib import import_module
from typing import Any

# Loaded on first use, so that the command line and the Snakefile start without torch.
_PUBLIC = {
    "clustered_lumpy": "objects.lumpy",
    "power_law_noise": "objects.power_law",
    "BreastPhantom": "objects.breast_phantom",
    "Tomosynthesis": "systems.tomosynthesis",
    "RayleighSignal": "objects.rayleigh",
    "CalcificationSignal": "objects.calcifications",
    "gaussian_blur": "core.blur",
    "add_noise": "systems.noise",
    "ImagingSystem": "systems.blur",
    "SRCNN": "restorers.srcnn",
    "SRGAN": "restorers.srgan",
    "restore": "restorers.inference",
    "mse": "statistics.fidelity",
    "psnr": "statistics.fidelity",
    "ssim": "statistics.fidelity",
    "Moments": "observers.moments",
    "hotelling_template": "observers.hotelling",
    "regularised_templates": "observers.hotelling",
    "channelised_template": "observers.hotelling",
    "gabor_channels": "observers.gabor",
    "ResNetObserver": "observers.resnet",
    "evaluate": "evaluation.api",
    "open_stack": "io.image_files",
    "roc": "statistics.roc",
    "compare": "statistics.comparison",
}
__all__ = list(_PUBLIC)


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module 'dprime' has no attribute {name!r}")
    return getattr(import_module(f"dprime.{_PUBLIC[name]}"), name)


def __dir__() -> list[str]:
    return __all__
