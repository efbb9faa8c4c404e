"""Does a restoration network help or hurt a detection task? Each stage, for use from Python."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # for editors and type checkers, which do not run `__getattr__`
    from dprime.core.blur import gaussian_blur as gaussian_blur
    from dprime.evaluation.api import evaluate as evaluate
    from dprime.io.image_files import open_stack as open_stack
    from dprime.objects.breast_phantom import BreastPhantom as BreastPhantom
    from dprime.objects.calcifications import CalcificationSignal as CalcificationSignal
    from dprime.objects.lumpy import clustered_lumpy as clustered_lumpy
    from dprime.objects.power_law import power_law_noise as power_law_noise
    from dprime.objects.rayleigh import RayleighSignal as RayleighSignal
    from dprime.observers.gabor import gabor_channels as gabor_channels
    from dprime.observers.hotelling import channelised_template as channelised_template
    from dprime.observers.hotelling import hotelling_template as hotelling_template
    from dprime.observers.hotelling import regularised_templates as regularised_templates
    from dprime.observers.moments import Moments as Moments
    from dprime.observers.resnet import ResNetObserver as ResNetObserver
    from dprime.restorers.inference import restore as restore
    from dprime.restorers.srcnn import SRCNN as SRCNN
    from dprime.restorers.srgan import SRGAN as SRGAN
    from dprime.statistics.comparison import compare as compare
    from dprime.statistics.fidelity import mse as mse
    from dprime.statistics.fidelity import psnr as psnr
    from dprime.statistics.fidelity import ssim as ssim
    from dprime.statistics.roc import roc as roc
    from dprime.systems.blur import ImagingSystem as ImagingSystem
    from dprime.systems.noise import add_noise as add_noise
    from dprime.systems.tomosynthesis import Tomosynthesis as Tomosynthesis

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
