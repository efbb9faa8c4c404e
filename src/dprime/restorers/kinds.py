"""The kinds of restorer. A new one is a module, and its class here."""

from dprime.core.component import Kinds
from dprime.core.restorer import Restorer
from dprime.restorers.builtin import (
    Bicubic,
    GaussianSmoothing,
    Sense,
    SRCNNRestorer,
    SRGANRestorer,
    UNetRestorer,
    Wiener,
)
from dprime.restorers.user_restorers import ExportedRestorer, ExternalRestorer, OnnxRestorer, PythonRestorer

RESTORERS = Kinds[Restorer](
    SRCNNRestorer,
    SRGANRestorer,
    UNetRestorer,
    Bicubic,
    Wiener,
    GaussianSmoothing,
    Sense,
    PythonRestorer,
    ExportedRestorer,
    OnnxRestorer,
    ExternalRestorer,
)
