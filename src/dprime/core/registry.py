"""What each `kind` in the settings stands for. A new component is a module, its settings and a line here."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any

KINDS = {
    "clustered_lumpy": "dprime.objects.lumpy:ClusteredLumpy",
    "images": "dprime.objects.user_images:ImportedBackgrounds",
    "python_background": "dprime.objects.user_functions:OwnBackground",
    "power_law": "dprime.objects.power_law:PowerLaw",
    "breast_phantom": "dprime.objects.breast_slices:PhantomSlices",
    "label_volume": "dprime.objects.breast_slices:VolumeSlices",
    "slices": "dprime.objects.user_slices:ImportedSlices",
    "rayleigh": "dprime.objects.rayleigh:RayleighSignal",
    "calcifications": "dprime.objects.calcifications:CalcificationSignal",
    "python_signal": "dprime.objects.user_functions:OwnSignal",
    "srcnn": "dprime.restorers.srcnn:SRCNN",
    "srgan": "dprime.restorers.srgan:SRGAN",
    "bicubic": "dprime.restorers.classical:Bicubic",
    "wiener": "dprime.restorers.classical:Wiener",
    "python_restorer": "dprime.restorers.user_network:python_restorer",
    "torch_export": "dprime.restorers.user_network:exported_restorer",
    "onnx": "dprime.restorers.user_network:onnx_restorer",
    "external": "dprime.simulation.exchange:Exchanged",
    "hotelling": "dprime.observers.hotelling:Hotelling",
    "regularised_hotelling": "dprime.observers.hotelling:RegularisedHotelling",
    "resnet": "dprime.observers.resnet:ResNetObserver",
    "prewhitening": "dprime.observers.scanner:Prewhitening",
    "npwe": "dprime.observers.scanner:NPWE",
    "scanning_cho": "dprime.observers.scanner:ScanningCHO",
    "convnet": "dprime.observers.convnet:ConvNet",
    "mask_rcnn": "dprime.observers.mask_rcnn:MaskRCNNObserver",
}


def build(settings: Mapping[str, Any], **more: Any) -> Any:
    """The component that `settings` describe. How it is trained, and what its files hash to, is not its own concern."""
    options = {key: value for key, value in settings.items() if key not in ("kind", "training", "files")}
    return resolve_name(KINDS[settings["kind"]])(**options | more)
