"""The kinds of restorer. A new one is a module, and its class here."""

from dprime.core.component import Kinds
from dprime.core.restorer import Restorer
from dprime.restorers.builtin import Bicubic, SRCNNRestorer, SRGANRestorer, Wiener
from dprime.restorers.user_restorers import ExportedRestorer, ExternalRestorer, OnnxRestorer, PythonRestorer

RESTORERS = Kinds[Restorer](
    SRCNNRestorer, SRGANRestorer, Bicubic, Wiener, PythonRestorer, ExportedRestorer, OnnxRestorer, ExternalRestorer
)
