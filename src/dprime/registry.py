"""What each `kind` in the settings stands for. A new component is a module, its settings and a line here."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any

KINDS = {
    "clustered_lumpy": "dprime.phantoms.lumpy:ClusteredLumpy",
    "images": "dprime.phantoms.imported:ImportedBackgrounds",
    "python_background": "dprime.phantoms.own:OwnBackground",
    "power_law": "dprime.phantoms.power_law:PowerLaw",
    "breast_phantom": "dprime.breast.slices:PhantomSlices",
    "label_volume": "dprime.breast.slices:VolumeSlices",
    "slices": "dprime.breast.imported:ImportedSlices",
    "rayleigh": "dprime.phantoms.rayleigh:RayleighSignal",
    "calcifications": "dprime.phantoms.calcifications:CalcificationSignal",
    "python_signal": "dprime.phantoms.own:OwnSignal",
    "srcnn": "dprime.restorers.srcnn:SRCNN",
    "srgan": "dprime.restorers.srgan:SRGAN",
    "bicubic": "dprime.restorers.classical:Bicubic",
    "wiener": "dprime.restorers.classical:Wiener",
    "python_restorer": "dprime.restorers.own:python_restorer",
    "torch_export": "dprime.restorers.own:exported_restorer",
    "onnx": "dprime.restorers.own:onnx_restorer",
    "external": "dprime.restorers.exchange:Exchanged",
    "hotelling": "dprime.observers.hotelling:Hotelling",
    "regularised_hotelling": "dprime.observers.hotelling:RegularisedHotelling",
    "resnet": "dprime.observers.resnet:ResNetObserver",
    "prewhitening": "dprime.observers.scanning:Prewhitening",
    "npwe": "dprime.observers.scanning:NPWE",
    "scanning_cho": "dprime.observers.scanning:ScanningCHO",
    "convnet": "dprime.observers.convnet:ConvNet",
    "mask_rcnn": "dprime.observers.mask_rcnn:MaskRCNNObserver",
}


def build(settings: Mapping[str, Any], **more: Any) -> Any:
    """The component that `settings` describe. How it is trained, and what its files hash to, is not its own concern."""
    options = {key: value for key, value in settings.items() if key not in ("kind", "training", "files")}
    return resolve_name(KINDS[settings["kind"]])(**options | more)
